import { LRUCache } from "lru-cache";
import { MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import type { HostEvent, RequestMessage } from "./api.ts";
import { isCheckpoint, isNotice } from "./messages.ts";

/**
 * A notice waits in the session's inbox for the next prompt. But OpenCode 2 also empties the inbox after
 * a redo or a compaction by hand, and then asks the model to answer a message that has no text.
 */
export class StrayTurns {
  readonly #woken = new LRUCache<string, true>({ max: MAX_SESSIONS });

  follow(event: HostEvent): void {
    if (event.type === "session.revert.cleared") this.#woken.set(event.data.sessionID, true);
    if (event.type !== "session.inbox.enqueued") return;
    const { sessionID, item } = event.data;
    if (item.type === "compaction") this.#woken.set(sessionID, true);
    else if (item.payload.text !== "") this.#woken.delete(sessionID);
  }

  /** True if nothing but a notice has led to this request of the agent's. To be asked of each one. */
  isStray(sessionId: string, messages: readonly RequestMessage[]): boolean {
    if (!this.#woken.delete(sessionId)) return false;
    const stored = messages.filter(({ id }) => id !== undefined);
    const before = stored.findLast((message) => !isNotice(message));
    const awaitsAnswer = before?.role === "user" && !isCheckpoint(before);
    return before !== stored.at(-1) && !awaitsAnswer;
  }
}
