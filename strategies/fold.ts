import type { DigestSection, HistoryStep, Snapshot, Strategy } from "../kernel/strategy-api.ts";
import { callIndex } from "./fold/call-index.ts";
import { filesInUse } from "./fold/files-in-use.ts";
import { nameIndex } from "./fold/name-index.ts";

interface Options {
  readonly recentSteps: number;
  readonly fileSteps: number;
}

/** Each part of a digest takes at most this share of the limit, and this many tokens: every request pays for it. */
const ROOM = {
  calls: { share: 0.015, most: 2000 },
  names: { share: 0.025, most: 3000 },
  files: { share: 0.26, most: 36_000 },
};
/** Below this limit the files' share shrinks with it, down to `share`. Else a fold frees too little, and the next soon follows. */
const SMALL_WINDOW = { tokens: 80_000, share: 0.15 };
/** Of the limit, for the latest steps when it is near. */
const RECENT_SHARE = 0.1;
/** Less than this share of the request is not worth a fold, and so not worth making a digest. */
const LEAST_SHARE = 0.08;
/** A warm cache goes once waiting has cost as much as a rewrite. Before this share of that, no digest is made. */
const LEAST_WAITED = 0.5;
const CHARACTERS_PER_TOKEN = 3.6;

export default {
  apiVersion: 2,
  name: "fold",
  description: "Folds finished steps into a digest: a line per call, and the files that are still in use.",
  follows: "stale",
  runsAt: ["review"],
  optionsSchema: {
    type: "object",
    properties: {
      recentSteps: {
        type: "integer",
        minimum: 1,
        default: 4,
        description: "Model steps that stay unfolded, unless they are too large for the window.",
      },
      fileSteps: {
        type: "integer",
        minimum: 0,
        default: 120,
        description:
          "Model steps without use after which a digest drops 1,500 tokens of a file that was edited.",
      },
    },
    additionalProperties: false,
  },
  propose(snapshot, options) {
    const run = snapshot.steps.slice(0, 1 + lastToFold(snapshot, options));
    let tokens = 0;
    let waited = 0;
    for (const step of run) {
      // Words stay, unless they alone no longer fit.
      if (step.isFolded || (step.calls.length === 0 && snapshot.excessTokens === 0)) continue;
      const size = step.tokens;
      tokens += size;
      waited += size * (step.age - options.recentSteps);
    }
    if (tokens === 0 || (tokens < LEAST_SHARE * snapshot.tokens && snapshot.excessTokens === 0)) return [];
    if (isFarFromPaying(snapshot, tokens, waited)) return [];
    return [
      {
        action: "fold",
        first: run[0]!.id,
        last: run.at(-1)!.id,
        reason: snapshot.excessTokens > 0 ? "to make room" : "finished work",
        digest: digestOf(run, snapshot, options),
        overdue: Math.max(0, Math.floor(waited / tokens)),
      },
    ];
  },
} satisfies Strategy<Options>;

/** `waited` sums the size of each step times the requests for which it could have been folded. */
function isFarFromPaying(snapshot: Snapshot, tokens: number, waited: number): boolean {
  const { cache, objective, excessTokens, ordered, rewriteFactor } = snapshot;
  if (cache !== "warm" || objective !== "cost" || excessTokens > 0 || ordered.length > 0) return false;
  const rewrite = rewriteFactor * (snapshot.tokens - tokens) - snapshot.tokens;
  return waited + tokens < LEAST_WAITED * rewrite;
}

/** Finished turns, less the latest steps. Near a limit the open turn's older steps go too. */
function lastToFold({ steps, excessTokens, limit }: Snapshot, { recentSteps }: Options): number {
  const folded = steps.findLastIndex(({ isFolded }) => isFolded);
  if (excessTokens === 0) {
    return Math.max(
      folded,
      steps.findLastIndex(({ age, userTurns }) => age >= recentSteps && userTurns > 0),
    );
  }
  let recentTokens = 0;
  const isTooFarBack = ({ age, tokens }: HistoryStep): boolean =>
    ((recentTokens += tokens) > RECENT_SHARE * limit && age > 0) || age >= recentSteps;
  return Math.max(folded, steps.findLastIndex(isTooFarBack));
}

function digestOf(run: readonly HistoryStep[], snapshot: Snapshot, { fileSteps }: Options): DigestSection[] {
  const characters = ({ share, most }: typeof ROOM.calls): number =>
    Math.min(share * snapshot.limit, most) * CHARACTERS_PER_TOKEN;
  const calls = callIndex(run, characters(ROOM.calls));
  const shrunk = ROOM.files.share * Math.min(1, snapshot.limit / SMALL_WINDOW.tokens);
  const share = Math.max(SMALL_WINDOW.share, shrunk);
  const files = filesInUse(run, snapshot, fileSteps, characters({ ...ROOM.files, share }));
  return [...calls, ...nameIndex(run, [...calls, ...files], characters(ROOM.names)), ...files];
}
