import type { DigestSection, HistoryStep, Snapshot, Strategy } from "../kernel/strategy-api.ts";
import { callIndex } from "./fold/call-index.ts";
import { filesInUse } from "./fold/files-in-use.ts";
import { nameIndex } from "./fold/name-index.ts";

interface Options {
  readonly recentSteps: number;
  readonly fileSteps: number;
}

/** Shares of the limit on a request's size: the digest's three parts, and the steps that stay near that limit. */
const SHARE = { calls: 0.015, names: 0.025, files: 0.3, recent: 0.15 };
/** In a larger window the digest grows no further: what it holds is paid for in every request. */
const LARGEST_LIMIT = 170_000;
/** Less than this share of the request is not worth a fold, and so not worth making a digest. */
const LEAST_SHARE = 0.08;
/** The run's end moves only this often, so that one digest serves several requests. */
const STRIDE = 4;
const CHARACTERS_PER_TOKEN = 3.6;

export default {
  apiVersion: 2,
  name: "fold",
  description: "Folds finished steps into a digest: a line per call, and the files that are still in use.",
  follows: "stale",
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

/** Finished turns, less the latest steps. The open turn's older steps go too, but only near a limit or without a warm cache. */
function lastToFold({ steps, excessTokens, limit, cache }: Snapshot, { recentSteps }: Options): number {
  const folded = steps.findLastIndex(({ isFolded }) => isFolded);
  if (excessTokens === 0) {
    const stepsInTurn = steps.findLast(({ role }) => role === "user")?.age ?? 0;
    const leastAge = recentSteps + (stepsInTurn % STRIDE);
    return Math.max(
      folded,
      steps.findLastIndex(({ age, userTurns }) => age >= leastAge && (userTurns > 0 || cache !== "warm")),
    );
  }
  let recentTokens = 0;
  const isTooFarBack = ({ age, tokens }: HistoryStep): boolean =>
    ((recentTokens += tokens) > SHARE.recent * limit && age > 0) || age >= recentSteps;
  return Math.max(folded, steps.findLastIndex(isTooFarBack));
}

function digestOf(run: readonly HistoryStep[], snapshot: Snapshot, { fileSteps }: Options): DigestSection[] {
  const characters = Math.min(snapshot.limit, LARGEST_LIMIT) * CHARACTERS_PER_TOKEN;
  const calls = callIndex(run, SHARE.calls * characters);
  const files = filesInUse(run, snapshot, fileSteps, SHARE.files * characters);
  return [...calls, ...nameIndex(run, [...calls, ...files], SHARE.names * characters), ...files];
}
