import type { SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../host-shared/runtime.ts";
import type { PiSession } from "./adapter.ts";
import type { PiMessage, Reply } from "./api.ts";
import { isSentReply, readRequest } from "./messages.ts";

/** The agent's requests and the summariser's. pi sizes both by the history, and knows nothing of our edits. */
export class Requests {
  /** True when pruning could not bring the latest request below pi's threshold. */
  #needsCompaction = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly session: PiSession,
  ) {}

  async edit(sources: readonly PiMessage[]): Promise<{ messages: PiMessage[] }> {
    this.#needsCompaction = true;
    const request = readRequest(sources, this.session.storedInputTest());
    const conversation = this.session.toConversation(request.messages);
    const prepared = await this.runtime.prune(conversation);
    const tokens = prepared.gauge?.tokens ?? Infinity;
    this.#needsCompaction = tokens >= (conversation.model.compactsAt ?? 0);
    return { messages: withUsageOfAtMost(tokens, request.write(prepared)) };
  }

  /**
   * pi checks its threshold before we see the request, so we get one request to make room. pi then asks
   * again. A compaction that the user wants, or that follows an overflow, goes ahead.
   */
  async beforeCompaction({ reason, preparation }: SessionBeforeCompactEvent): Promise<{ cancel: boolean }> {
    if (reason === "threshold" && !this.#needsCompaction) return { cancel: true };

    // The stored history may be many times the window, so the summariser gets it as the agent did.
    const summary = this.session.storedMessages().filter(({ role }) => role === "compactionSummary");
    const turnStart = summary.length + preparation.messagesToSummarize.length;
    const request = readRequest([
      ...summary,
      ...preparation.messagesToSummarize,
      ...preparation.turnPrefixMessages,
    ]);
    const outgoing = await this.runtime.beforeCompaction(this.session.toConversation(request.messages));
    preparation.messagesToSummarize = request.write(outgoing, summary.length, turnStart);
    preparation.turnPrefixMessages = request.write(outgoing, turnStart);
    return { cancel: false };
  }
}

/** pi takes the latest usage off the window, and lets the answer have what is left. No provider gets this field. */
function withUsageOfAtMost(tokens: number, messages: PiMessage[]): PiMessage[] {
  const at = messages.findLastIndex((each) => isSentReply(each) && each.usage.totalTokens > 0);
  const reply = messages[at] as Reply | undefined;
  if (!reply || reply.usage.totalTokens <= tokens) return messages;
  return messages.with(at, { ...reply, usage: { ...reply.usage, totalTokens: tokens } });
}
