/** Which messages of a run a fold leaves in the request, whole and word for word. */
import type { TrackedCall, TrackedMessage } from "../../conversation/tracked.ts";
import type { Draft } from "../../edits/draft.ts";
import { NOTE_TOKENS } from "../../edits/notes.ts";
import { textIn } from "../../edits/splices.ts";
import { isLastChance } from "../../planning/limits.ts";
import { sum } from "../../support/sum.ts";
import type { Priced } from "../price.ts";
import type { Request } from "../read.ts";

/**
 * Of the room in the window: the kept words, their notes and the digest may take `most`, which leaves the rest
 * to work in. Then the oldest words go until all take `left`. Where that is full of protected steps, `least` is
 * still the words'.
 */
const SHARE = { most: 0.65, left: 0.5, least: 0.1, latest: 0.2 };

/** In order. `messages` are those of the run that are still sent. */
export function keptMessages(
  request: Request,
  priced: Priced,
  messages: readonly TrackedMessage[],
  { by, keepers, digestTokens }: { by: string; keepers: ReadonlyMap<string, string>; digestTokens: number },
): Set<TrackedMessage> {
  const { draft, scale, model, fixedTokens } = priced;
  const isOutdated = outdatedIn(draft);
  const holds =
    (action: "fold" | "foldWords") =>
    (message: TrackedMessage): boolean =>
      message.calls.some(
        (call) =>
          keepers.has(call.key) || request.protection(call, { by, action, isOutdated: isOutdated(call) }),
      );
  const isWords = ({ source, calls }: TrackedMessage): boolean =>
    source.role === "user" || source.isSummary || (calls.length === 0 && source.texts.length > 0);
  const kept = new Set(messages.filter((message) => isWords(message) || holds("fold")(message)));

  // A limit of the user's own, or a price tier, takes none of their words.
  const allowed = ((model.compactsAt ?? model.inputLimit ?? Infinity) - fixedTokens) / scale;
  const sizeOf = (message: TrackedMessage): number => draft.tokensOf(message) + NOTE_TOKENS / 2;
  // The latest steps cannot go, so the words also make room for those that are unusually large.
  const latest = sum(
    draft.messages.slice(draft.layout.positionOf((messages.at(-1)?.index ?? 0) + 1)),
    sizeOf,
  );
  const crowding = isLastChance(priced) ? Math.max(0, latest - SHARE.latest * allowed) : 0;
  let tokens = digestTokens + crowding + sum(kept, sizeOf);
  if (tokens <= SHARE.most * allowed) return kept;

  const prompts = draft.messages.filter(({ source }) => source.role === "user" && !source.isSummary);
  const mayGo = [...kept].filter(
    (message) =>
      message !== draft.messages[0] &&
      message !== prompts[0] &&
      message !== prompts.at(-1) &&
      !message.source.isSummary &&
      !holds("foldWords")(message),
  );
  const held = tokens - sum(mayGo, sizeOf);
  const target = Math.max(SHARE.left * allowed, held + SHARE.least * allowed);
  // The user's words are the last to go.
  for (const message of mayGo.sort(
    (a, b) => Number(a.source.role === "user") - Number(b.source.role === "user"),
  )) {
    if (tokens <= target) break;
    kept.delete(message);
    tokens -= sizeOf(message);
  }
  return kept;
}

/** Whether another call says the same: an earlier one with the same instructions, or else a later one of its tool. */
function outdatedIn({ calls }: Draft): (call: TrackedCall) => boolean {
  const firstWith = new Map<string, TrackedCall>();
  const latestOf = new Map<string, TrackedCall>();
  for (const call of calls) {
    if (call.facts.instructions) firstWith.getOrInsert(instructionsOf(call), call);
    if (!call.facts.failed) latestOf.set(call.source.tool, call);
  }
  return (call) =>
    (call.facts.instructions ? firstWith.get(instructionsOf(call)) : latestOf.get(call.source.tool)) !== call;
}

const knownInstructions = new WeakMap<TrackedCall, string>();

function instructionsOf(call: TrackedCall): string {
  return knownInstructions.getOrInsertComputed(call, ({ source, facts }) =>
    textIn(source.result.split("\n"), facts.instructions!),
  );
}
