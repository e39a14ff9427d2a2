import type { TrackedMessage } from "../conversation/tracked.ts";
import { modelName } from "../planning/cache-rules.ts";
import type { Visit } from "./visit.ts";

/** The request before this one, from the ledger and from the replies in the history. */
export interface PreviousRequest {
  readonly time: number;
  readonly isSameModel: boolean;
  readonly isSamePrompt: boolean;
  readonly wasCompacted: boolean;
  /** How many of the present messages it held. */
  readonly messages: number;
  /** The answer to it, if there is one in the history. */
  readonly reply: TrackedMessage | undefined;
  /** False when requests went out that the ledger knows nothing of. */
  readonly isOnRecord: boolean;
}

export function previousRequest({
  history,
  ledger,
  conversation,
  prompt,
}: Visit): PreviousRequest | undefined {
  const { messages } = history;
  const { request } = ledger.state;
  const model = modelName(conversation.model);
  const isReply = ({ source }: TrackedMessage): boolean => source.role === "assistant" && !source.isSummary;
  const lastReply = messages.findLast(isReply);
  const lastSent = request && history.message(request.lastMessage);
  const replies = lastSent ? messages.slice(lastSent.index + 1).filter(isReply) : [];

  if (request && replies.length <= 1) {
    const wasCompacted = request.firstMessage !== messages[0]?.source.id;
    return {
      time: replies[0]?.source.time || request.time,
      isSameModel: request.model === model,
      isSamePrompt: request.prompt === prompt.fingerprint,
      wasCompacted,
      // After an undo, all that is left was sent before, except the new prompt.
      messages: lastSent ? lastSent.index + 1 : (lastReply?.index ?? -1) + 1,
      reply: replies[0],
      isOnRecord: true,
    };
  }
  if (!lastReply) return undefined;

  const { source, index } = lastReply;
  const wasCompacted = messages.some(({ source: other }) => other.isSummary && other.time > source.time);
  return {
    time: source.time,
    isSameModel: !source.model || modelName(source.model) === model,
    isSamePrompt: true,
    wasCompacted,
    messages: index,
    reply: wasCompacted ? undefined : lastReply,
    isOnRecord: false,
  };
}
