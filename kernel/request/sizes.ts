/** Sizes by our own count, before they are scaled to the provider's. */
import { tokensSavedBy } from "../edits/edit.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedMessage } from "../conversation/tracked.ts";
import type { Visit } from "./visit.ts";

/** The wrapping of one block on the wire. */
const BLOCK_TOKENS = 6;

export function originalTokens({ source, calls, textTokens, reasoningTokens }: TrackedMessage): number {
  let tokens = textTokens + reasoningTokens + (source.texts.length + source.reasoning.length) * BLOCK_TOKENS;
  for (const call of calls) tokens += call.inputTokens + call.resultTokens + 2 * BLOCK_TOKENS;
  return tokens;
}

export function droppedReasoningTokens(
  { ledger }: Visit,
  { source, reasoningTokens }: TrackedMessage,
): number {
  const isDropped = source.reasoning.length > 0 && ledger.state.withoutReasoning.has(source.id);
  return isDropped ? reasoningTokens + source.reasoning.length * BLOCK_TOKENS : 0;
}

export function shownTokens(visit: Visit, message: TrackedMessage, edits: PendingEdits): number {
  let tokens = originalTokens(message) - droppedReasoningTokens(visit, message);
  for (const call of message.calls) tokens -= tokensSavedBy(edits.of(call));
  return tokens;
}
