import { LRUCache } from "lru-cache";
import { timeSlice } from "../../kernel/index.ts";
import { Attempts, type FailureListener, inTime, MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import { toUsage } from "../neutral.ts";
import type { HostEvent, RequestMessage } from "./api.ts";
import { timingOf, toModelName } from "./history.ts";
import type { Timing } from "./messages.ts";
import type { StoredMessage } from "./stored.ts";

type StepEvent = Extract<HostEvent, { type: `session.step.${string}` }>;

interface SessionTimes {
  readonly byMessage: Map<string, Timing>;
  /** The answer to the latest request, until the event with its usage has come. */
  awaited?: { readonly reported: Promise<void>; readonly resolve: () => void } | undefined;
}

/** The event that ends a step is published before the next request, but reaches us a moment after it. */
const EVENT_LAG_MS = 50;

/**
 * The times and the usage that OpenCode 2 leaves out of a request. Loading the stored history for them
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
    const session = this.#sessions.get(sessionId) ?? { byMessage: new Map<string, Timing>() };
    this.#sessions.set(sessionId, session);
    const { byMessage, awaited } = session;
    // If it never comes, this request does without the latest usage.
    if (awaited) await inTime(awaited.reported, EVENT_LAG_MS).catch(() => (session.awaited = undefined));

    const now = { time: Date.now() };
    const undated = messages.filter(({ id }) => id !== undefined && !byMessage.has(id));
    // A prompt that we see for the first time was typed just now. Only an answer is worth asking about.
    const needsHistory = undated.some(({ role }) => role === "assistant");
    await timeSlice.giveWay();
    const history = needsHistory
      ? await this.#attempts.run(sessionId, () => this.loadHistory(sessionId))
      : [];
    if (history) {
      await timeSlice.each(undated, ({ id = "" }) => byMessage.set(id, now));
      await timeSlice.each(history, (stored) => byMessage.set(stored.id, timingOf(stored)));
    }
    return (id) => byMessage.get(id) ?? now;
  }

  follow(event: StepEvent): void {
    const { sessionID, assistantMessageID: id } = event.data;
    // The events of every project arrive here, and only our own sessions have an entry.
    const session = this.#sessions.peek(sessionID);
    if (!session) return;
    if (event.type === "session.step.started") {
      const { model, started = event.created } = event.data;
      session.byMessage.set(id, { time: started, model: toModelName(model) });
      let resolve = (): void => undefined;
      session.awaited = { reported: new Promise((done) => (resolve = done)), resolve };
      return;
    }
    const started = session.byMessage.get(id);
    if (started) session.byMessage.set(id, { ...started, usage: toUsage(event.data.tokens) });
    session.awaited?.resolve();
    session.awaited = undefined;
  }

  forget(sessionId: string): void {
    this.#sessions.delete(sessionId);
  }
}
