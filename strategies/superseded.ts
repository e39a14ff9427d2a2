import type { Remove, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { addTo } from "./support/groups.ts";
import { covers, purposeOf } from "./support/repeats.ts";
import { canSupersede, isRemovable, supersede } from "./support/removal.ts";

interface Options {
  readonly keepImages: number;
}

/** An image that the agent has only just seen stays, however many came with it. */
const IMAGE_STEPS = 4;
const MAX_SUCCESSORS = 32;

export default {
  apiVersion: 1,
  name: "superseded",
  description: "Removes reads that a later read covers, earlier runs of a command, and old images.",
  follows: "deduplication",
  runsAt: ["review"],
  optionsSchema: {
    type: "object",
    properties: {
      keepImages: {
        type: "integer",
        minimum: 0,
        default: 3,
        description: "How many of the latest results with an image or a document stay.",
      },
    },
    additionalProperties: false,
  },
  propose({ calls }, { keepImages }) {
    const present = calls.filter(({ shown }) => shown.state !== "removed");
    return [...coveredReads(present), ...earlierRuns(present), ...oldImages(present, keepImages)];
  },
} satisfies Strategy<Options>;

function coveredReads(calls: readonly ToolCall[]): Remove[] {
  const laterReads = new Map<string, ToolCall[]>();
  const removals: Remove[] = [];
  for (const call of calls.toReversed()) {
    const { kind, reads } = call.facts;
    if (kind === "read" && reads[0] && isRemovable(call)) {
      const newer = laterReads.get(reads[0].path)?.find((later) => readsAllOf(later, call));
      if (newer) removals.push(supersede(call, newer, "read again later"));
    }
    for (const { path } of reads) remember(laterReads, path, call);
  }
  return removals;
}

function readsAllOf(newer: ToolCall, older: ToolCall): boolean {
  return (
    replaces(newer, older) &&
    older.facts.reads.every((inner) => newer.facts.reads.some((outer) => covers(outer, inner)))
  );
}

function earlierRuns(calls: readonly ToolCall[]): Remove[] {
  const laterRuns = new Map<string, ToolCall[]>();
  const removals: Remove[] = [];
  for (const call of calls.toReversed()) {
    if (call.facts.command === undefined || call.facts.kind === "read") continue;
    const newer = laterRuns.get(purposeOf(call))?.find((later) => replaces(later, call));
    if (newer && isRemovable(call)) removals.push(supersede(call, newer, "run again later"));
    remember(laterRuns, purposeOf(call), call);
  }
  return removals;
}

/** Of the later calls, the newest few and the nearest few are tried, so that the work grows in step with the history. */
function remember(later: Map<string, ToolCall[]>, key: string, call: ToolCall): void {
  addTo(later, key, call);
  const calls = later.get(key)!;
  if (calls.length > MAX_SUCCESSORS) calls.splice(MAX_SUCCESSORS / 2, 1);
}

/** A fresh result may yet point to the older one, and one that does still needs it. */
function replaces(newer: ToolCall, older: ToolCall): boolean {
  return canSupersede(newer, older) && !newer.fresh && !newer.shown.pointsTo.includes(older.id);
}

function oldImages(calls: readonly ToolCall[], keep: number): Remove[] {
  return calls
    .filter(({ attachments }) => attachments.length > 0)
    .reverse()
    .slice(keep)
    .filter(({ age }) => age >= IMAGE_STEPS)
    .map(({ id, age }) => ({ action: "remove", call: id, reason: "old image", overdue: age - IMAGE_STEPS }));
}
