/** Keys that older and newer versions of DCP read, and what becomes of them here. */
import { isRecord } from "../support/is-record.ts";
import { valueAt, without, type KeyPath, type Section } from "./values.ts";

const PROTECTED_TOOLS = "tools.settings.protectedTools";
const NUDGE_FREQUENCY = "tools.settings.nudgeFrequency";
const SHOW_DISTILLATION = "tools.extract.showDistillation";
const DISCARD = "tools.discard.enabled";
const EXTRACT = "tools.extract.enabled";

/** Their key and ours. A later row wins over an earlier one, and our own key over all. */
const ALIASES: readonly (readonly [theirs: string, ours: string])[] = [
  // Before 1.2.7
  ["pruning_summary", "pruneNotification"],
  ["pruningSummary", "pruneNotification"],
  ["nudge_freq", NUDGE_FREQUENCY],
  ["protectedTools", PROTECTED_TOOLS],
  ["strategies.onIdle.protectedTools", PROTECTED_TOOLS],
  ["strategies.pruneTool.protectedTools", PROTECTED_TOOLS],
  ["strategies.pruneTool.enabled", DISCARD],
  ["strategies.pruneTool.enabled", EXTRACT],
  ["strategies.pruneTool.nudge.enabled", "tools.settings.nudgeEnabled"],
  ["strategies.pruneTool.nudge.frequency", NUDGE_FREQUENCY],
  ["strategies.pruneTool.turnProtection", "turnProtection"],
  // 2.x
  ["tools.settings.contextLimit", "contextLimit"],
  ["tools.settings.modelLimits", "modelLimits"],
  ["tools.prune.permission", DISCARD],
  ["tools.distill.permission", EXTRACT],
  ["tools.distill.showDistillation", SHOW_DISTILLATION],
  // 3.x
  ["compress.permission", DISCARD],
  ["compress.permission", EXTRACT],
  ["compress.showCompression", SHOW_DISTILLATION],
  ["compress.maxContextLimit", "contextLimit"],
  ["compress.modelMaxLimits", "modelLimits"],
  ["compress.nudgeFrequency", NUDGE_FREQUENCY],
  ["compress.protectedTools", PROTECTED_TOOLS],
];

/** Whatever the aliases leave of these has no counterpart here. */
const FOREIGN = [
  "model",
  "strictModelSelection",
  "showModelErrorToasts",
  "strategies.onIdle",
  "strategies.onTool",
  "strategies.pruneTool",
  "tools.prune",
  "tools.distill",
  "tools.compress",
  "compress",
  "autoUpdate",
  "experimental.customPrompts",
].map(toPath);

const MEANINGLESS = ["$schema", "showUpdateToasts"].map(toPath);

export interface AliasedValue {
  readonly theirs: KeyPath;
  readonly ours: KeyPath;
  readonly value: unknown;
}

export interface SortedKeys {
  readonly own: unknown;
  readonly aliased: readonly AliasedValue[];
  readonly foreign: readonly KeyPath[];
}

/** Splits a layer into our own keys, DCP's names for our features, and features that we lack. */
export function sortKeys(written: Section): SortedKeys {
  const aliased = ALIASES.map(([theirs, ours]) => ({
    theirs: toPath(theirs),
    ours: toPath(ours),
    value: valueAt(written, toPath(theirs)),
  })).filter(({ value }) => value !== undefined);
  if (typeof written.commands === "boolean") {
    aliased.push({ theirs: ["commands"], ours: ["commands", "enabled"], value: written.commands });
  }

  const rest = without(written, [...MEANINGLESS, ...aliased.map(({ theirs }) => theirs)]);
  const foreign = FOREIGN.filter((path) => valueAt(rest, path) !== undefined);
  return {
    own: without(rest, foreign),
    aliased,
    foreign: foreign.flatMap((path) => leavesOf(valueAt(rest, path), path)),
  };
}

function leavesOf(value: unknown, path: KeyPath): KeyPath[] {
  if (!isRecord(value)) return [path];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

function toPath(dotted: string): string[] {
  return dotted.split(".");
}
