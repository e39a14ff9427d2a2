/** Messages and calls with what the kernel derives from them. */
import type { Edit } from "../edits/edit.ts";
import type { StoredCall } from "../ledger/ledger-state.ts";
import type { Facts } from "../strategy-api.ts";
import { sum } from "../support/sum.ts";
import type { Call, Message, Rewrite } from "./conversation.ts";

/** A message and what is known about it. When its content changes, a new object takes its place. */
export interface TrackedMessage {
  /** The host's object from the latest request or, once released, a copy without any text. */
  source: Message;
  index: number;
  /** Model steps since. */
  age: number;
  /** How many model steps and user messages the history has up to here. */
  steps: number;
  userTurns: number;
  /** True once its text has been let go of. Only a message that was folded long ago is. */
  isReleased: boolean;
  readonly calls: TrackedCall[];
  characters: number;
  /** False while the token figures here and in its calls are estimates. */
  isCounted: boolean;
  textTokens: number;
  reasoningTokens: number;
  /** All of it, before any edit, and the part of that which is calls of our own tools. See `addUpTokens`. */
  tokens: number;
  ownToolTokens: number;
}

export interface TrackedCall {
  readonly key: string;
  readonly message: TrackedMessage;
  source: Call;
  readonly fingerprint: string;
  readonly attachmentDigests: readonly string[];
  facts: Facts;
  readonly lineCount: number;
  /** Past a size limit: never sent to a worker and never edited. */
  readonly isOversize: boolean;
  /** 0 until the ledger has registered the call. */
  handle: number;
  /** The ledger's record of it. Every walk over the history needs that, and a lookup is slow. */
  stored: StoredCall | undefined;
  /** The edit that was last rendered. A weak map in its place would lengthen each of the host's collections. */
  rendered: { readonly edit: Edit; readonly rewrite: Rewrite } | undefined;
  resultTokens: number;
  inputTokens: number;
}

/** The wrapping of one block on the wire. */
export const BLOCK_TOKENS = 6;

export function isOwnTool({ source }: TrackedCall): boolean {
  return ["recall", "discard", "extract"].includes(source.tool);
}

/** After a count has changed. Each request sums the whole history, which must not have to look into calls. */
export function addUpTokens(message: TrackedMessage): void {
  const { source, calls, textTokens, reasoningTokens } = message;
  const blocks = source.texts.length + source.reasoning.length + 2 * calls.length;
  const callTokens = (call: TrackedCall): number => call.inputTokens + call.resultTokens;
  message.tokens = textTokens + reasoningTokens + blocks * BLOCK_TOKENS + sum(calls, callTokens);
  message.ownToolTokens = sum(calls.filter(isOwnTool), callTokens);
}

/** Provider ids repeat, and a count over the visible list restarts after a compaction. This does neither. */
export function callKey(messageId: string, position: number): string {
  return `${messageId}/${position}`;
}

export function splitCallKey(key: string): { messageId: string; position: number } {
  const slash = key.lastIndexOf("/");
  return { messageId: key.slice(0, slash), position: Number(key.slice(slash + 1)) };
}
