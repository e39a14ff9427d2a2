import type { Config } from "../config/schema.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { Host } from "../host.ts";
import type { Facts } from "../strategy-api.ts";
import { matchCalls } from "./file-patterns.ts";
import { DEFAULT_PROTECTED_TOOLS, matchTools } from "./tool-names.ts";

const APPEND_ONLY = "this provider takes no edit of what it was sent";
/** Their results are somebody's words, or the model's own notes, so a fold keeps them. */
const REPORTS = ["task", "skill", "extract", "plan_enter", "plan_exit"];

/** What a fold keeps for as long as the window has room, in the order in which it gives them up. */
export const KEPT_KINDS = ["answers", "instructions", "prompts"] as const;
export type KeptKind = (typeof KEPT_KINDS)[number];

/** What someone wants to do to a call. */
export interface Attempt {
  /** A strategy's name, or `discard`, `extract` or `sweep`. */
  readonly by?: string;
  /** `label` only adds the handle, and `stay` asks whether an earlier edit may remain. */
  readonly action: "shorten" | "condense" | "remove" | "omitArguments" | "fold" | "label" | "stay";
  /** For a fold: there is a newer call of its tool, and another call that stays has its instructions. */
  readonly hasSuccessor?: boolean;
  readonly hasTwin?: boolean;
  /** For a fold: the kinds that the window has no room for. */
  readonly givesUp?: readonly KeptKind[];
  /** True when the model can still read all that goes, as behind a pointer. */
  readonly losesNothing?: boolean;
  readonly supersededBy?: TrackedCall | undefined;
}

/** What protects calls in one session and request, beside the config. */
export interface Circumstances {
  readonly pins: ReadonlySet<number>;
  readonly pinnedFiles: readonly string[];
  readonly canRecall: boolean;
  readonly isAppendOnly: boolean;
}

/** Says why a call must be left alone, in words for the user, or nothing if the attempt may go ahead. */
export type Protection = (
  call: TrackedCall,
  attempt: Attempt,
  circumstances: Circumstances,
) => string | undefined;

/** The one protection check, for strategies, tools and commands alike. */
export function createProtection(
  config: Config,
  directory: string,
  { equivalentTools = [] }: Pick<Host, "equivalentTools">,
  moreTools: readonly string[] = [],
): Protection {
  const { commands, tools, strategies, turnProtection } = config;
  const matcher = (names: readonly string[] = []): ((tool: string) => boolean) =>
    matchTools(names, equivalentTools);
  const isBuiltIn = matcher(DEFAULT_PROTECTED_TOOLS);
  const isReport = matcher(REPORTS);
  const isQuestion = matcher(["question"]);
  const isTodoList = matcher(["todowrite"]);
  // These four lists come from DCP, and a tool in any of them is protected from everything.
  const dcpLists = [commands, tools.settings, strategies.deduplication, strategies.purgeErrors];
  const isListed = matcher([...dcpLists.flatMap((section) => section?.protectedTools ?? []), ...moreTools]);
  const isListedFor = new Map(
    Object.entries(strategies).map(([name, own]) => [name, matcher(own.protectedTools)]),
  );
  const namesProtectedFile = matchCalls(config.protectedFilePatterns, directory);
  const pinMatchers = new WeakMap<readonly string[], ReturnType<typeof matchCalls>>();
  const namesPinnedFile = (call: TrackedCall, patterns: readonly string[]): boolean =>
    patterns.length > 0 &&
    pinMatchers.getOrInsertComputed(patterns, () => matchCalls(patterns, directory))(call);

  return (call, attempt, { pins, pinnedFiles, canRecall, isAppendOnly }) => {
    const { tool, isFixed } = call.source;
    const { action, by } = attempt;
    if (pins.has(call.handle) || namesPinnedFile(call, pinnedFiles)) return "pinned";
    if (namesProtectedFile(call)) return "protected file";
    const names = [tool, ...(call.facts.innerTools ?? [])];
    if (names.some((name) => isListed(name) || (by && isListedFor.get(by)?.(name)))) return "protected tool";
    const needsWayBack = action !== "label" && !attempt.losesNothing;
    if (needsWayBack && !canRecall && !isRepeatable(call.facts))
      return "not safe to repeat, and recall is off";
    if (action === "stay") return undefined;
    const isRecent = turnProtection.enabled && call.message.age < turnProtection.turns;
    if (action === "fold") {
      if (isRecent || isAppendOnly) return isRecent ? "too recent" : APPEND_ONLY;
      const keeps = (kind: KeptKind): boolean => !attempt.givesUp?.includes(kind);
      if (isTodoList(tool) && !attempt.hasSuccessor) return "still in force";
      if (call.facts.instructions && !attempt.hasTwin && keeps("instructions")) return "still in force";
      const isKept = (isReport(tool) && keeps("answers")) || (isQuestion(tool) && keeps("prompts"));
      return isKept ? "protected tool" : undefined;
    }
    if (isBuiltIn(tool) && !isSpentChange(call, attempt)) return "protected tool";
    if (isFixed || call.isOversize) return isFixed ? "the provider ran it" : "too large";
    if (action === "label") return undefined;
    if (isRecent) return "too recent";
    if (action === "shorten" || action === "condense")
      return call.facts.kind === "recall" ? "recalled" : undefined;
    return isAppendOnly ? APPEND_ONLY : undefined;
  };
}

export function isRepeatable({ kind }: Facts): boolean {
  return kind === "read" || kind === "search";
}

/** The arguments of a write or edit may go once they say nothing more: it failed, or the file is shown. */
function isSpentChange({ facts }: TrackedCall, { action, supersededBy }: Attempt): boolean {
  if (action !== "omitArguments" || (facts.kind !== "write" && facts.kind !== "edit")) return false;
  if (facts.failed) return true;
  const isShownWhole = (path: string): boolean =>
    supersededBy?.facts.failed === false &&
    supersededBy.facts.reads.some((read) => read.whole && read.path === path);
  return facts.kind === "write" && facts.changes.length > 0 && facts.changes.every(isShownWhole);
}
