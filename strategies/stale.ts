import type { Facts, Remove, Snapshot, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { remainsOf } from "./support/remains.ts";
import { isRemovable } from "./support/removal.ts";
import { type WorkingSet, workingSetOf } from "./support/working-set.ts";

interface Options {
  readonly fileSteps: number;
  readonly commandSteps: number;
  readonly otherSteps: number;
  readonly recentSteps: number;
}

/** The size of result for which the options are stated. */
const TYPICAL_TOKENS = 1500;
/** A marker with an outline would be about as long as a smaller result. */
const MIN_TOKENS = 100;
/** While its file is in use, a read still ages at this rate: the work moves on to other lines. */
const AGEING_IN_USE = 0.25;
/** Lets a result go after a quarter of its patience where a cache write costs 12.5 reads. */
const REACH = 1.2;
/** The excess is what would make ample room. This share of it is enough to carry on. */
const ENOUGH_ROOM = 0.4;

export default {
  apiVersion: 1,
  name: "stale",
  description: "Replaces old results outside the working set with an outline.",
  runsAt: ["review"],
  optionsSchema: {
    type: "object",
    properties: {
      fileSteps: {
        type: "integer",
        minimum: 1,
        default: 64,
        description: "Model steps without use after which 1,500 tokens of a file or a web page are due.",
      },
      commandSteps: {
        type: "integer",
        minimum: 1,
        default: 8,
        description: "Model steps after which 1,500 tokens of command output are due.",
      },
      otherSteps: {
        type: "integer",
        minimum: 1,
        default: 16,
        description: "Model steps after which 1,500 tokens of any other result, such as a search, are due.",
      },
      recentSteps: {
        type: "integer",
        minimum: 1,
        default: 4,
        description: "Model steps for which a result of any size stays, unless a limit is near.",
      },
    },
    additionalProperties: false,
  },
  propose(snapshot, options) {
    const workingSet = workingSetOf(snapshot);
    const earliest = earliestShare(snapshot);
    const remains = remainsOf(snapshot.calls);
    const removal = (call: ToolCall, reason: string, overdue: number): Remove => ({
      action: "remove",
      call: call.id,
      reason,
      ...remains(call),
      overdue,
    });
    const removals: Remove[] = [];
    const beingEdited: ToolCall[] = [];
    let room = 0;
    for (const call of snapshot.calls) {
      if (call.tokens < MIN_TOKENS || !isRemovable(call)) continue;
      if (snapshot.ordered.includes(call.id)) {
        removals.push(removal(call, "asked for", -1));
        continue;
      }
      if (workingSet.isBeingEdited(call)) {
        beingEdited.push(call);
        continue;
      }
      const idle = workingSet.idleSteps(call);
      const unused = idle + AGEING_IN_USE * (call.age - idle);
      const patience = patienceWith(call, workingSet, snapshot, options);
      const overdue = Math.floor(Math.min(unused - patience, idle - options.recentSteps));
      if (idle >= options.recentSteps && unused >= earliest * patience) {
        removals.push(removal(call, "old", overdue));
      } else if (snapshot.excessTokens > 0) {
        // The planner takes only as many of these as it needs, the stalest first.
        removals.push(removal(call, "to make room", overdue));
      }
      // Other tools are often protected, so their results cannot be counted on.
      if (call.facts.kind !== "other") room += call.shown.tokens;
    }
    if (room >= ENOUGH_ROOM * snapshot.excessTokens) return removals;

    // The host would compact, and lose these files with everything else. They go last, the idlest first.
    const last = removals.reduce((least, { overdue = 0 }) => Math.min(least, overdue), 0);
    return [
      ...removals,
      ...beingEdited.map((call) =>
        removal(call, "to make room", last - 1 / (1 + workingSet.idleSteps(call))),
      ),
    ];
  },
} satisfies Strategy<Options>;

/**
 * The cost of keeping a result grows with its size, and the chance that it is needed again grows only
 * with about the square root. So a result four times as large is due in half the time.
 */
function patienceWith(
  call: ToolCall,
  workingSet: WorkingSet,
  { objective }: Snapshot,
  options: Options,
): number {
  let steps = stepsFor(call.facts, options);
  // A file is mostly read in order to edit it, so a read that led to no edit yet has its use still to come.
  if (workingSet.isEdited(call)) steps /= 2;
  if (workingSet.isRefetch(call)) steps *= 2;
  if (objective === "context") steps /= 2;
  return steps * Math.sqrt(TYPICAL_TOKENS / call.tokens);
}

/**
 * The share of its patience after which a result may join a rewrite that happens anyway. The dearer
 * rewrites are, the longer it is until the next one, so the further each has to reach.
 */
function earliestShare({ rewriteFactor }: Snapshot): number {
  return 1 / Math.sqrt(1 + REACH * rewriteFactor);
}

function stepsFor({ kind, reads }: Facts, { fileSteps, commandSteps, otherSteps }: Options): number {
  if (reads.length > 0 || kind === "fetch" || kind === "recall") return fileSteps;
  return kind === "command" ? commandSteps : otherSteps;
}
