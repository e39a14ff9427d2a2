import type { Remove, Snapshot, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { diagnosticsOf } from "./support/diagnostics.ts";
import { outlineOf } from "./support/outline.ts";
import { isRemovable } from "./support/removal.ts";
import { type WorkingSet, workingSetOf } from "./support/working-set.ts";

interface Options {
  readonly fileSteps: number;
  readonly outputSteps: number;
  readonly recentSteps: number;
}

/** The size of result for which `fileSteps` and `outputSteps` are stated. */
const TYPICAL_TOKENS = 1500;
/** A marker with an outline would be about as long as a smaller result. */
const MIN_TOKENS = 100;
/** While its file is in use, a read still ages at this rate: the work moves on to other lines. */
const AGEING_IN_USE = 0.25;
/** After this share of its patience, a result may join a rewrite, because the next one is far off. */
const JOINS_REWRITE_AT = 0.25;

export default {
  apiVersion: 1,
  name: "stale",
  description: "Replaces old results outside the working set with an outline.",
  optionsSchema: {
    type: "object",
    properties: {
      fileSteps: {
        type: "integer",
        minimum: 1,
        default: 48,
        description: "Model steps after its file was last used at which a read of 1,500 tokens is due.",
      },
      outputSteps: {
        type: "integer",
        minimum: 1,
        default: 16,
        description: "Model steps after which any other result of 1,500 tokens is due.",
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
    // Without a cache there is no rewrite to join.
    const earliest = snapshot.cache === "none" ? 1 : JOINS_REWRITE_AT;
    const removals: Remove[] = [];
    for (const call of snapshot.calls) {
      if (!isRemovable(call) || call.tokens < MIN_TOKENS) continue;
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
    }
    return removals;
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
  const { kind, reads } = call.facts;
  let steps =
    reads.length > 0 || kind === "recall" || kind === "fetch" ? options.fileSteps : options.outputSteps;
  if (workingSet.isRefetch(call)) steps *= 2;
  if (objective === "context") steps /= 2;
  return steps * Math.sqrt(TYPICAL_TOKENS / call.tokens);
}

function removal(call: ToolCall, reason: string, overdue: number): Remove {
  return {
    action: "remove",
    call: call.id,
    reason,
    keep: diagnosticsOf(call),
    summary: outlineOf(call),
    overdue,
  };
}
