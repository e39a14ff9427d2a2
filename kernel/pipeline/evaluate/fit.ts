/** Fits what a fold leaves into the window. The digest gives way first, then answers, and the user's words last. */
import type { TrackedMessage } from "../../conversation/tracked-message.ts";
import type { Fold, WordSizes } from "../../edits/layout.ts";
import { digestLength, NOTE_TOKENS } from "../../edits/notes.ts";
import { isLastChance } from "../../planning/limits.ts";
import type { DigestSection } from "../../strategy-api.ts";
import { tokensIn } from "../../support/estimate.ts";
import { sum } from "../../support/sum.ts";
import { thoseThatFit } from "../../support/those-that-fit.ts";
import type { Priced } from "../price.ts";
import { instructionsOf, type Kept } from "./kept.ts";

/** Shares of the room that the window has for messages. What is left is to work in. */
const ROOM = {
  kept: 0.5,
  keptAndDigest: 0.55,
  leastForDigest: 0.15,
  leastForWords: 0.1,
  instructions: 0.15,
  latestSteps: 0.2,
};

/**
 * Shares of the room for words. All stay while they fit. Once a session has outgrown that, a full window would
 * cost in every request and still not hold them all, so only `share` stays, and at most `most` tokens.
 */
const OUTGROWN = {
  prompts: { from: 0.8, share: 0.6, most: 16_000 },
  answers: { share: 0.3, most: 8000 },
};

export interface Fitted {
  /** In order. */
  readonly kept: readonly TrackedMessage[];
  readonly digest: readonly DigestSection[];
  readonly wordsGone: WordSizes;
}

type Words = Pick<Kept, keyof WordSizes>;
type SizeOf = (message: TrackedMessage) => number;

/** `replaced` are the earlier folds in the run, and `latest` the messages after it. */
export function fit(
  priced: Priced,
  all: Kept,
  digest: readonly DigestSection[],
  { replaced, latest }: { replaced: readonly Fold[]; latest: readonly TrackedMessage[] },
): Fitted {
  const { draft, scale, model, fixedTokens, limit } = priced;
  const sizeOf: SizeOf = (message) => draft.tokensOf(message) + NOTE_TOKENS / 2;
  const roomBelow = (tokens = Infinity): number => (tokens - fixedTokens) / scale;
  // A limit of the user's own, or a price tier, takes none of their words.
  const room = roomBelow(model.compactsAt ?? model.inputLimit);
  // The latest steps cannot go, so the rest makes room for those that are unusually large.
  const crowding = isLastChance(priced) ? Math.max(0, sum(latest, sizeOf) - ROOM.latestSteps * room) : 0;
  const sizeWithGone = (kind: keyof Words): number =>
    sum(all[kind], sizeOf) + sum(replaced, ({ wordsGone }) => wordsGone?.[kind] ?? 0);
  const sizes = { prompts: sizeWithGone("prompts"), answers: sizeWithGone("answers") };

  const free = ROOM.kept * room - sum(all.held, sizeOf);
  const instructions =
    sum(all.instructions, sizeOf) + sizes.prompts + sizes.answers > free
      ? thoseThatFit(all.instructions.toSorted(byShareOfInstructions), ROOM.instructions * room, sizeOf)
      : all.instructions;
  const forWords = Math.max(ROOM.leastForWords * room, free - sum(instructions, sizeOf));
  const lasting = allowanceFor(sizes, forWords);
  // Crowding passes, so it takes only as many words as the digest cannot make room for.
  const forNow = Math.max(
    ROOM.leastForWords * room,
    forWords - Math.max(0, crowding - ROOM.leastForDigest * room),
  );
  const words = wordsWithin(all, lasting, forNow, sizeOf);

  const kept = [...all.held, ...instructions, ...words.prompts, ...words.answers];
  const lowest = roomBelow(limit?.tokens);
  const forDigest = Math.max(ROOM.leastForDigest * lowest, ROOM.keptAndDigest * lowest - sum(kept, sizeOf));
  const gone = (kind: keyof Words): number => Math.round(sizes[kind] - sum(words[kind], sizeOf));
  return {
    kept: kept.sort((a, b) => a.index - b.index),
    digest: startThatFits(digest, forDigest - crowding),
    wordsGone: { prompts: gone("prompts"), answers: gone("answers") },
  };
}

/** `sizes` are those of all words that the session has had. */
function allowanceFor(sizes: WordSizes, room: number): WordSizes {
  const { prompts, answers } = OUTGROWN;
  if (sizes.prompts + sizes.answers <= room) return { prompts: Infinity, answers: Infinity };
  return {
    prompts: sizes.prompts > prompts.from * room ? Math.min(prompts.share * room, prompts.most) : Infinity,
    answers: Math.min(answers.share * room, answers.most),
  };
}

function wordsWithin(all: Words, allowance: WordSizes, together: number, sizeOf: SizeOf): Words {
  // A long paste goes before the many short rules that would fit in its place.
  const weightOf = (prompt: TrackedMessage): number => sizeOf(prompt) * (1 + prompt.age);
  const lightest = all.prompts.toSorted((a, b) => weightOf(a) - weightOf(b));
  const prompts = thoseThatFit(lightest, Math.min(allowance.prompts, together), sizeOf);
  const forAnswers = Math.min(allowance.answers, together - sum(prompts, sizeOf));
  return { prompts, answers: thoseThatFit(all.answers.toReversed(), forAnswers, sizeOf) };
}

/** No section is passed over, since the next may refer to it. */
function startThatFits(digest: readonly DigestSection[], tokens: number): readonly DigestSection[] {
  const end = digest.findIndex((section) => (tokens -= tokensIn(digestLength([section]))) < 0);
  return end < 0 ? digest : digest.slice(0, end);
}

/** A project's rules fill much of their step. A remark that a plugin adds to every result does not. */
function byShareOfInstructions(a: TrackedMessage, b: TrackedMessage): number {
  const shareOf = ({ calls, characters }: TrackedMessage): number =>
    sum(calls, (call) => instructionsOf(call).length) / characters;
  return shareOf(b) - shareOf(a);
}
