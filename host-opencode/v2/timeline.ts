import { LRUCache } from "lru-cache";
import { Attempts, type FailureListener, inTime, MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import { toUsage } from "../neutral.ts";
import type { FinishedCall, HostEvent, RequestMessage } from "./api.ts";
import { timingOf, toModelName, withInnerCalls } from "./history.ts";
import type { Timing } from "./messages.ts";
import type { StoredMessage } from "./stored.ts";

type StepEvent = Extract<HostEvent, { type: `session.step.${string}` }>;

interface Entry {
  readonly id: string;
  timing: Timing;
}

interface SessionTimes {
  readonly byMessage: Map<string, Entry>;
  /** The entries in the order of the latest request. */
  readonly inOrder: (Entry | undefined)[];
  /** That of the latest entry. Steps of one model share the object, which is half of an entry's size. */
  model?: Timing["model"];
  /** True when OpenCode could not date the older messages, so that the latest say nothing about them. */
  hasGaps?: boolean;
  /** The answer to the latest request, until the event with its usage has come. */
  awaited?: { readonly reported: Promise<void>; readonly resolve: () => void } | undefined;
}

/** The event that ends a step is published before the next request, but reaches us a moment after it. */
const EVENT_LAG_MS = 50;

/**
 * The times, usage and inner calls that OpenCode 2 leaves out of a request. Loading the stored history for them
 * costs as much as the history is long, so that happens once, and events keep them current from then on.
 */
export class Timeline {
  readonly #sessions = new LRUCache<string, SessionTimes>({ max: MAX_SESSIONS });
  readonly #attempts: Attempts;

  constructor(
    private readonly loadHistory: (sessionId: string) => Promise<StoredMessage[]>,
    onFailure: FailureListener,
  ) {
    this.#attempts = new Attempts(onFailure);
  }

  /** Never rejects. A message that OpenCode cannot date counts as new, so that the cache counts as warm. */
  async of(sessionId: string, messages: readonly RequestMessage[]): Promise<(messageId: string) => Timing> {
    const session: SessionTimes = this.#sessions.get(sessionId) ?? { byMessage: new Map(), inOrder: [] };
    this.#sessions.set(sessionId, session);
    const { byMessage, awaited } = session;
    // If it never comes, this request does without the latest usage.
    if (awaited) await inTime(awaited.reported, EVENT_LAG_MS).catch(() => (session.awaited = undefined));

    const now = { time: Date.now() };
    const lastDated = session.hasGaps ? -1 : messages.findLastIndex(({ id = "" }) => byMessage.has(id));
    const undated = messages.slice(lastDated + 1).filter(({ id }) => id !== undefined && !byMessage.has(id));
    // A prompt that we see for the first time was typed just now. Only an answer is worth asking about.
    const history = undated.some(({ role }) => role === "assistant")
      ? await this.#attempts.run(sessionId, () => this.loadHistory(sessionId))
      : [];
    session.hasGaps = !history;
    if (history) {
      for (const { id = "" } of undated) record(session, id, now);
      for (const stored of history) record(session, stored.id, timingOf(stored));
    }
    return lookupOf(session, now);
  }

  follow(event: StepEvent): void {
    const { sessionID, assistantMessageID: id } = event.data;
    // The events of every project arrive here, and only our own sessions have an entry.
    const session = this.#sessions.peek(sessionID);
    if (!session) return;
    if (event.type === "session.step.started") {
      const { model, started = event.created } = event.data;
      record(session, id, { ...session.byMessage.get(id)?.timing, time: started, model: toModelName(model) });
      let resolve = (): void => undefined;
      session.awaited = { reported: new Promise((done) => (resolve = done)), resolve };
      return;
    }
    const started = session.byMessage.get(id);
    if (started) started.timing = { ...started.timing, usage: toUsage(event.data.tokens) };
    session.awaited?.resolve();
    session.awaited = undefined;
  }

  followCall({ sessionID, messageID, id, result }: FinishedCall): void {
    const session = this.#sessions.peek(sessionID);
    if (!session || !result?.metadata?.toolCalls) return;
    const timing = session.byMessage.get(messageID)?.timing ?? { time: Date.now() };
    record(session, messageID, withInnerCalls(timing, id, result.metadata));
  }

  forget(sessionId: string): void {
    this.#sessions.delete(sessionId);
  }
}

function record(session: SessionTimes, id: string, given: Timing): void {
  const { byMessage } = session;
  const { providerId, modelId } = session.model ?? {};
  if (given.model && (given.model.modelId !== modelId || given.model.providerId !== providerId))
    session.model = given.model;
  const timing = given.model ? { ...given, model: session.model } : given;
  const entry = byMessage.get(id);
  if (entry) entry.timing = timing;
  else byMessage.set(id, { id, timing });
}

/** Hashing every id would double the time of reading a request, and nearly all stand where they stood. */
function lookupOf({ byMessage, inOrder }: SessionTimes, unknown: Timing): (messageId: string) => Timing {
  let position = 0;
  return (id) => {
    if (inOrder[position]?.id !== id) inOrder[position] = byMessage.get(id);
    return inOrder[position++]?.timing ?? unknown;
  };
}
