/** What each agent says around a command's output. */
import type { Call, LineRange } from "../../../kernel/index.ts";
import { lineAt } from "../instructions.ts";

/** Codex, before the output. The command that it may repeat can take several lines. */
const HEADER =
  /^(?:Command: [^]*?\n)?(?:(?:Chunk ID|Exit code): .*\n)?Wall time: .*\n(?:(?:Process|Original token count:|Total output lines:) .*\n)*Output:(?:\n|$)/;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)$/m;
/** Earlier releases of Codex wrap the output in JSON. */
const WRAPPED = { start: '{"output":"', exitCode: /"metadata":\{"exit_code":(-?\d+)[^{}]*\}\}$/ };
/** Signs that some of what the command should print is missing. */
const INCOMPLETE = new RegExp(
  [
    // OpenCode
    /\.\.\.output truncated\.\.\.|; full output saved to |<shell_metadata>/,
    /^\[Old tool result content cleared\]$|^Command moved to the background/,
    // pi
    /\n\[Showing (?:lines \d|last )/,
    // Claude Code
    /<persisted-output>|^Command running in background|^Command was manually backgrounded/,
    // Codex
    /Total output lines: |Process running with session ID|\[\.\.\. omitted \d+ of |^\{"output":"/,
    /\d (?:lines|bytes|char(?:acter)?s|tokens) truncated/,
    // The programs themselves
    /: (?:No such file or directory|Permission denied|Is a directory|no matches found|command not found)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
const NO_OUTPUT = "(no output)";

/** The code that the host reported, or else the one in the result's text. */
export function exitCodeOf({ exitCode, result }: Call): number | undefined {
  if (exitCode !== undefined) return exitCode;
  const stated = result.startsWith(WRAPPED.start)
    ? WRAPPED.exitCode.exec(result.slice(-200))
    : EXIT_CODE.exec(HEADER.exec(result)?.[0] ?? "");
  return stated ? Number(stated[1]) : undefined;
}

export function isComplete({ result }: Call): boolean {
  return !INCOMPLETE.test(result);
}

/** The lines of the result that the command printed. Unknown in Claude Code, which drops empty ones. */
export function printedLines({ tool, result }: Call): LineRange | undefined {
  if (tool === "Bash") return undefined;
  const headerLength = HEADER.exec(result)?.[0].length ?? 0;
  const start = lineAt(result, headerLength);
  if (result.length === headerLength || result === NO_OUTPUT) return { start, end: start };
  return { start, end: lineAt(result, result.length - 1) + 1 };
}
