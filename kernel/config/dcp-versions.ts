/** Keys that older and newer versions of DCP read, and what becomes of them here. */
import { isRecord } from "../support/objects.ts";
import { expandBraces } from "./globs.ts";
import { valueAt, without, type KeyPath, type Section } from "./values.ts";

/** Before 1.2.7, the model's tools were configured as strategies. Braces hold alternatives. */
const TOOLS = "strategies.{prune,discard,extract}Tool";

/** Our key, and theirs from the oldest on. A later one wins over an earlier one, and our own over all. */
const ALIASES = {
  pruneNotification: ["pruning_summary", "pruningSummary"],
  turnProtection: [`${TOOLS}.turnProtection`],
  contextLimit: ["tools.settings.contextLimit", "compress.maxContextLimit"],
  modelLimits: ["tools.settings.modelLimits", "compress.modelMaxLimits"],
  "tools.settings.protectedTools": ["protectedTools", `{strategies.onIdle,${TOOLS},compress}.protectedTools`],
  "tools.settings.nudgeEnabled": [`${TOOLS}.nudge.enabled`],
  "tools.settings.nudgeFrequency": ["nudge_freq", `${TOOLS}.nudge.frequency`, "compress.nudgeFrequency"],
  "tools.discard.enabled": ["strategies.{prune,discard}Tool.enabled", "{tools.prune,compress}.permission"],
  "tools.extract.enabled": ["strategies.{prune,extract}Tool.enabled", "{tools.distill,compress}.permission"],
  "tools.extract.showDistillation": [`{${TOOLS},tools.distill}.showDistillation`, "compress.showCompression"],
};

/** Whatever the aliases leave of these has no counterpart here. */
const FOREIGN = pathsOf([
  ...["model", "strictModelSelection", "showModelErrorToasts", "pruningMode"],
  ...["strategies.{onIdle,onTool,pruneThinkingBlocks}", TOOLS, "tools.{prune,distill,compress}"],
  ...["compress", "autoUpdate", "experimental.customPrompts"],
]);

const MEANINGLESS = pathsOf(["$schema", "showUpdateToasts"]);

export interface AliasedValue {
  readonly theirs: KeyPath;
  readonly ours: KeyPath;
  readonly value: unknown;
}

/** Splits a layer into our own keys, DCP's names for our features, and features that we lack. */
export function sortKeys(written: Section): { own: unknown; aliased: AliasedValue[]; foreign: KeyPath[] } {
  const aliased = Object.entries(ALIASES)
    .flatMap(([ours, keys]) => pathsOf(keys).map((theirs) => ({ theirs, ours: ours.split(".") })))
    .map((alias) => ({ ...alias, value: valueAt(written, alias.theirs) }))
    .filter(({ value }) => value !== undefined)
    // Each tool had a turn protection of its own. The widest comes last, and wins.
    .sort((a, b) => protectedTurns(a.value) - protectedTurns(b.value));
  // There, 0 meant never.
  for (const alias of aliased)
    if (alias.theirs[0] === "nudge_freq" && alias.value === 0) alias.value = Infinity;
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

function protectedTurns(value: unknown): number {
  return isRecord(value) && value.enabled === true ? Number(value.turns) || 4 : 0;
}

function leavesOf(value: unknown, path: KeyPath): KeyPath[] {
  if (!isRecord(value)) return [path];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

function pathsOf(keys: readonly string[]): string[][] {
  return keys.flatMap(expandBraces).map((key) => key.split("."));
}
