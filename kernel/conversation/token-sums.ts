/** The size of any end of a history, in a time that does not grow with it. */
import { sum } from "../support/sum.ts";
import type { TrackedMessage } from "./tracked-message.ts";

/** What can be summed. All of it is before any edit. */
const SIZES = {
  all: ({ tokens }) => tokens,
  withoutOwnTools: ({ tokens, ownToolTokens }) => tokens - ownToolTokens,
} satisfies Record<string, (message: TrackedMessage) => number>;

export type TokenKind = keyof typeof SIZES;

export class TokenSums {
  /** By index, the tokens of the messages before it. */
  private readonly before = new Map<TokenKind, number[]>();

  from(messages: readonly TrackedMessage[], index: number, kind: TokenKind): number {
    const sums = this.before.getOrInsert(kind, [0]);
    const sizeOf = SIZES[kind];
    // An estimate may still change, so the sums end before the first.
    while (messages[sums.length - 1]?.isCounted) sums.push(sums.at(-1)! + sizeOf(messages[sums.length - 1]!));
    const summed = sums.length - 1;
    return (
      sums[summed]! - sums[Math.min(index, summed)]! + sum(messages.slice(Math.max(index, summed)), sizeOf)
    );
  }

  /** The messages from this index on have changed. */
  forgetFrom(index: number): void {
    for (const sums of this.before.values()) sums.splice(index + 1);
  }
}
