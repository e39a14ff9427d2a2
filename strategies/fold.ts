import type { DigestSection, HistoryStep, Snapshot, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { callIndex } from "./fold/call-index.ts";
import { filesInUse, fileSections } from "./fold/files-in-use.ts";

interface Options {
  readonly recentSteps: number;
  readonly fileSteps: number;
}

/** Shares of the limit on a request's size. */
const SHARE = { index: 0.03, files: 0.15, tail: 0.15 };
/** In a larger window the digest grows no further: what it holds is paid for in every request. */
const LARGEST_LIMIT = 250_000;
/** Less than this share of the request is not worth a fold, and so not worth a digest's making. */
const LEAST_SHARE = 0.1;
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
        default: 8,
        description: "Model steps that stay unfolded, unless they are too large for the window.",
      },
      fileSteps: {
        type: "integer",
        minimum: 0,
        default: 60,
        description: "Model steps without use after which a digest no longer shows a file's text.",
      },
    },
    additionalProperties: false,
  },
  propose(snapshot, options) {
    const { steps } = snapshot;
    const run = steps.slice(0, endOfRun(snapshot, options));
    const fresh = run.filter(({ isFolded, calls }) => !isFolded && calls.length > 0);
    const tokens = fresh.reduce((total, step) => total + step.tokens, 0);
    if (tokens === 0 || tokens < LEAST_SHARE * snapshot.tokens) return [];

    const waited =
      fresh.reduce((total, step) => total + step.tokens * (step.age - options.recentSteps), 0) / tokens;
    return [
      {
        action: "fold",
        first: run[0]!.id,
        last: run.at(-1)!.id,
        reason: snapshot.excessTokens > 0 ? "to make room" : "finished work",
        digest: digestOf(
          run.flatMap(({ calls }) => calls),
          snapshot,
          options,
        ),
        overdue: Math.max(0, Math.floor(waited)),
      },
    ];
  },
} satisfies Strategy<Options>;

/** Finished turns, less their latest steps. Near a limit the open turn's older steps go too. */
function endOfRun({ steps, excessTokens, limit }: Snapshot, { recentSteps }: Options): number {
  const isOld = ({ age }: HistoryStep): boolean => age >= recentSteps;
  const folded = steps.findLastIndex(({ isFolded }) => isFolded);
  if (excessTokens === 0)
    return (
      1 +
      Math.max(
        folded,
        steps.findLastIndex((step) => isOld(step) && step.userTurns > 0),
      )
    );
  let tail = 0;
  const isBeyondTail = (step: HistoryStep): boolean =>
    (tail += step.tokens) > SHARE.tail * limit && step.age > 0;
  return (
    1 +
    Math.max(
      folded,
      steps.findLastIndex((step) => isBeyondTail(step) || isOld(step)),
    )
  );
}

function digestOf(calls: readonly ToolCall[], snapshot: Snapshot, { fileSteps }: Options): DigestSection[] {
  const characters = Math.min(snapshot.limit, LARGEST_LIMIT) * CHARACTERS_PER_TOKEN;
  const files = fileSections(filesInUse(calls, snapshot, fileSteps), SHARE.files * characters);
  return [...callIndex(calls, files.shown, SHARE.index * characters), ...files.sections];
}
