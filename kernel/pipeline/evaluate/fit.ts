/** Fits what a fold leaves into the window. The digest gives way first, then answers, and the user's words last. */
import type { TrackedMessage } from "../../conversation/tracked-message.ts";
import { digestLength, NOTE_TOKENS } from "../../edits/notes.ts";
import { isLastChance } from "../../planning/limits.ts";
import type { DigestSection } from "../../strategy-api.ts";
import { tokensIn } from "../../support/estimate.ts";
import { sum } from "../../support/sum.ts";
import type { Priced } from "../price.ts";
import type { Request } from "../read.ts";
import { instructionsOf, type Kept } from "./kept.ts";

/** Shares of the room in the window. What is left is to work in. */
const ROOM = {
  kept: 0.5,
  withDigest: 0.55,
  leastForDigest: 0.15,
  leastForWords: 0.1,
  instructions: 0.15,
  latestSteps: 0.2,
};

/**
 * Shares of the room for words. All stay while they are within `fit`. Once a session has outgrown that, a full
 * window would cost in every request and still not hold them all, so only `share` stays, and at most `most` tokens.
 */
const WORDS = {
  prompts: { fit: 0.8, share: 0.6, most: 16_000 },
  answers: { share: 0.3, most: 8000 },
};

export interface Fitted {
  /** In order. */
  readonly kept: readonly TrackedMessage[];
  readonly digest: readonly DigestSection[];
}

/** `first` and `last` are the indexes of the run in the history. */
export function fit(
  { history }: Request,
  priced: Priced,
  { first, last }: { first: number; last: number },
  all: Kept,
  digest: readonly DigestSection[],
): Fitted {
  const { draft, scale, model, fixedTokens } = priced;
  // A limit of the user's own, or a price tier, takes none of their words.
  const room = ((model.compactsAt ?? model.inputLimit ?? Infinity) - fixedTokens) / scale;
  const sizeOf = (message: TrackedMessage): number => draft.tokensOf(message) + NOTE_TOKENS / 2;
  const within = (tokens: number, best: readonly TrackedMessage[]): TrackedMessage[] =>
    best.filter((message) => sizeOf(message) <= tokens && (tokens -= sizeOf(message)) >= 0);
  const sizeWithGone = (kind: "prompts" | "answers"): number => {
    const present = [...all.held, ...all[kind]].filter((message) => message.words === kind);
    const inRun = history.tokensFrom(first, kind) - history.tokensFrom(last + 1, kind);
    return sum(all[kind], sizeOf) + inRun - sum(present, ({ textTokens }) => textTokens);
  };

  // The latest steps cannot go, so the rest makes room for those that are unusually large.
  const latest = sum(draft.messages.slice(draft.layout.positionOf(last + 1)), sizeOf);
  const crowding = isLastChance(priced) ? Math.max(0, latest - ROOM.latestSteps * room) : 0;
  const free = ROOM.kept * room - crowding - sum(all.held, sizeOf);
  const [allPrompts, allAnswers] = [sizeWithGone("prompts"), sizeWithGone("answers")];

  let { instructions, prompts, answers } = all;
  if (sum(instructions, sizeOf) + allPrompts + allAnswers > free)
    instructions = within(ROOM.instructions * room, instructions.toSorted(byShareOfInstructions));
  const forWords = Math.max(ROOM.leastForWords * room, free - sum(instructions, sizeOf));
  const roomFor = ({ share, most }: typeof WORDS.answers): number => Math.min(share * forWords, most);
  if (allPrompts + allAnswers > forWords) {
    // A long paste goes before the many short rules that would fit in its place.
    const weightOf = (prompt: TrackedMessage): number => sizeOf(prompt) * (1 + prompt.age);
    if (allPrompts > WORDS.prompts.fit * forWords)
      prompts = within(
        roomFor(WORDS.prompts),
        prompts.toSorted((a, b) => weightOf(a) - weightOf(b)),
      );
    answers = within(Math.min(roomFor(WORDS.answers), forWords - sum(prompts, sizeOf)), answers.toReversed());
  }

  const kept = [...all.held, ...instructions, ...prompts, ...answers].sort((a, b) => a.index - b.index);
  let left = Math.max(ROOM.leastForDigest * room, ROOM.withDigest * room - crowding - sum(kept, sizeOf));
  return { kept, digest: digest.filter((section) => (left -= tokensIn(digestLength([section]))) >= 0) };
}

/** A project's rules fill much of their step. A remark that a plugin adds to every result does not. */
function byShareOfInstructions(a: TrackedMessage, b: TrackedMessage): number {
  const shareOf = ({ calls, characters }: TrackedMessage): number =>
    sum(calls, (call) => instructionsOf(call).length) / characters;
  return shareOf(b) - shareOf(a);
}
