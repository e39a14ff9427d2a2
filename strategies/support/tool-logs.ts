/** Tells the log of a build, a test run or a download from output that may be a file's text. */
import type { ToolCall } from "../../kernel/strategy-api.ts";

const TASK = /(?:test|build|lint|check|typecheck|install|ci|all)(?::[\w:-]+)?/.source;
const OPTIONS = /(?: (?:(?:--filter|--prefix|--cwd|-C|-F|-w) \S+|-\S+))*/.source;
/** What may stand before a program without changing what it prints. */
const LAUNCHER = /(?:\w+=\S* |(?:time|sudo|timeout \S+|npx|bunx|pnpm exec|(?:uv|poetry) run|python3? -m) )*/
  .source;
const LOGGING_PROGRAM = new RegExp(
  `^${LAUNCHER}(?:${[
    `(?:npm|pnpm|yarn|bun)${OPTIONS} (?:(?:run${OPTIONS} )?${TASK}|add|i)`,
    `make${OPTIONS}(?: ${TASK})*(?= \\d?>|$)`,
    `(?:cargo|go|dotnet|mvn|gradle|\\./gradlew|deno|playwright|vite|next) (?:${TASK}|clippy|vet|package)`,
    "(?:pip3?|uv pip|apt|apt-get|brew) install|docker (?:build|pull|push)|git (?:clone|fetch|pull|push)",
    "vitest|jest|mocha|pytest|rspec|tsc",
  ].join("|")})(?: |$)`,
);
/** Prints nothing of its own, or some of the lines that it is given. */
const NEUTRAL = /^(?:cd \S+|(?:head|tail)(?: -n)?(?: [-+]?\d+)?|tee \S+|)$/;
const NESTED_COMMAND = /[`<]|\$\(/;
const DIFF_HUNK = /^@@ -\d/m;

/** True only if we know every program of the command line. Any other may print a file, as `rtk read` does. */
export function isToolLog({ facts: { kind, reads, command }, text }: ToolCall): boolean {
  if (kind !== "command" || reads.length > 0 || !command || NESTED_COMMAND.test(command)) return false;
  const programs = command
    .split(/[;|\n]|(?<!>)&/)
    .map((part) => part.trim())
    .filter((part) => !NEUTRAL.test(part));
  return programs.length > 0 && programs.every((part) => LOGGING_PROGRAM.test(part)) && !DIFF_HUNK.test(text);
}
