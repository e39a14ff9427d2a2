import { LRUCache } from "lru-cache";
import type { Message } from "../../kernel/index.ts";
import { MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import { type LatestMessages, takeUntil } from "../neutral.ts";
import type { HostEvent, SessionInfo } from "./api.ts";
import { isRunning, readStored } from "./history.ts";
import type { StoredAssistant, StoredMessage } from "./stored.ts";

/** Events that add no finished call or text to a history. After any other that we do not follow, we ask. */
const HARMLESS =
  /^session\.((text|reasoning)\.(started|delta)|tool\.(input\.\w+|called|progress)|usage\.\w+|step\.streamed|execution\.succeeded|inbox\.enqueued|(agent|model)\.selected|renamed|viewed)$/;

const TURN_END = /^session\.execution\.(succeeded|failed|interrupted)$/;

interface Known {
  readonly since: number;
  isBeingPruned: boolean;
  /** The id of the last message. Absent while they are being read. */
  lastId?: string | undefined;
  /** The step that follows them, as far as it consists of words. */
  answer?: StoredAssistant;
}

/**
 * OpenCode hands over a history only whole, which takes it a third of a second for a long one. So commands
 * and tools get the kernel's messages of the latest request, and its answer from events, for as long as that is all.
 */
export class HistoryLoader {
  readonly #known = new LRUCache<string, Known>({ max: MAX_SESSIONS });

  constructor(
    private readonly loadStored: (sessionId: string) => Promise<StoredMessage[]>,
    private readonly latestMessages: LatestMessages,
  ) {}

  /** A request is being pruned. The function that this returns takes its messages once that is done. */
  expectRequest(sessionId: string): (messages: readonly Message[]) => void {
    const known: Known = { since: Date.now(), isBeingPruned: true };
    this.#known.set(sessionId, known);
    return (messages) => Object.assign(known, { lastId: messages.at(-1)?.id, isBeingPruned: false });
  }

  follow(event: HostEvent): void {
    const sessionId = event.data?.sessionID ?? "";
    const known = this.#known.peek(sessionId);
    if (!known) return;
    // The events of what led up to a request reach us a moment after it, and are in its messages already.
    const isOutdated = known.isBeingPruned
      ? TURN_END.test(event.type)
      : !HARMLESS.test(event.type) && !extendAnswer(known, event);
    if (isOutdated) this.#known.delete(sessionId);
  }

  /** The history as the next request would hold it, without calls that are still running. */
  async load(sessionId: string, { revert, time }: SessionInfo): Promise<readonly Message[]> {
    if (revert) return read(takeUntil(await this.loadStored(sessionId), ({ id }) => id === revert.messageID));
    const { lastId, answer, since = 0 } = this.#known.get(sessionId) ?? {};
    const latest = this.latestMessages(sessionId) ?? [];
    const messages = latest.slice(0, latest.findLastIndex(({ id }) => id === lastId) + 1);
    const { busy = 0, idle = 0 } = time ?? {};
    // A turn in another process sends us no event.
    if (messages.length > 0 && busy <= since) return messages.concat((answer && readStored(answer)) ?? []);

    const known: Known = { since: Date.now(), isBeingPruned: false };
    if (busy <= idle) this.#known.set(sessionId, known);
    const loaded = read(await this.loadStored(sessionId));
    known.lastId = loaded.at(-1)?.id;
    return loaded;
  }
}

/** Says whether the event was a part of the one step that follows the known messages. */
function extendAnswer(known: Known, event: HostEvent): boolean {
  const { lastId, answer } = known;
  switch (event.type) {
    case "session.step.started": {
      const { assistantMessageID: id, model, started = event.created } = event.data;
      if (lastId === undefined || answer || lastId === id) return false;
      known.answer = { type: "assistant", id, model, time: { created: started }, content: [] };
      return true;
    }
    case "session.text.ended":
    case "session.reasoning.ended": {
      const { assistantMessageID: id, text, native } = event.data;
      if (answer?.id !== id) return false;
      answer.content.push({ type: event.type === "session.text.ended" ? "text" : "reasoning", text, native });
      return true;
    }
    case "session.step.ended":
      if (answer?.id !== event.data.assistantMessageID) return false;
      answer.tokens = event.data.tokens;
      return true;
    default:
      return false;
  }
}

function read(stored: readonly StoredMessage[]): Message[] {
  const last = stored.at(-1);
  // Cut and not filtered, so that every call keeps its position.
  if (last?.type === "assistant") last.content = takeUntil(last.content, isRunning);
  return stored.map(readStored).filter((message) => message !== undefined);
}
