import { matchName } from "../config/globs.ts";

/** Always in force, whatever users add. */
export const DEFAULT_PROTECTED_TOOLS: readonly string[] = [
  "task",
  "todowrite",
  "todoread",
  "discard",
  "extract",
  "batch",
  "write",
  "edit",
  "plan_enter",
  "plan_exit",
  "skill",
  "question",
];

/** Tells whether a tool, or one that means the same, is among these names and globs. Case is ignored. */
export function matchTools(
  namesOrGlobs: readonly string[],
  equivalents: readonly (readonly string[])[],
): (tool: string) => boolean {
  const matchers = namesOrGlobs.map(matchName);
  const verdicts = new Map<string, boolean>();
  const isAmong = (tool: string): boolean => {
    const names = [tool, ...equivalents.filter((group) => group.includes(tool)).flat()];
    return names.some((name) => matchers.some((matches) => matches(name)));
  };
  return (tool) => verdicts.getOrInsertComputed(tool, isAmong);
}
