import type { Call, Facts, FileRead } from "../../kernel/index.ts";
import { type PrintedFile, type ShellEffects, shellEffects } from "./shell-effects.ts";

/** How OpenCode, and the agents whose sessions can be imported, say that output is missing. */
const INCOMPLETE = new RegExp(
  [
    /\.\.\.output truncated\.\.\./,
    /\d (?:lines|bytes|characters|tokens) truncated/,
    /; full output saved to /,
    /<shell_metadata>|<persisted-output>|Total output lines: /,
    /^\[Old tool result content cleared\]$|^Command moved to the background/,
    /: (?:No such file or directory|Permission denied|Is a directory)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const NO_OUTPUT = "(no output)";

export function describeShell(
  call: Call,
  command: string,
  directory: string,
  failed: boolean,
): Partial<Facts> {
  const effects = shellEffects(command, directory);
  const kind = kindOf(effects);
  const isAlone = effects.outputs.length === 1 && effects.printed.length === 1;
  const printedNothing = call.status === "error" || (failed && isAlone);
  const printed = printedNothing ? [] : effects.printed;
  const isComplete = printed.length > 0 && !failed && !INCOMPLETE.test(call.result);
  const lineCount = isComplete && isAlone ? countLines(call.result) : undefined;
  return {
    kind,
    command,
    reads: printed.map((file) => (isComplete ? toRead(file, lineCount) : { path: file.path, whole: false })),
    changes: effects.changes,
    paths: effects.paths,
  };
}

function kindOf({ outputs, changes }: ShellEffects): Facts["kind"] {
  const [first, ...rest] = outputs.filter((output) => output !== "caption");
  if (changes.length > 0 || rest.some((output) => output !== first)) return "command";
  if (first === "file") return "read";
  return first === "search" ? "search" : "command";
}

/** `lineCount` is known when the file is all that the command printed, and then tells where it ends. */
function toRead({ path, window }: PrintedFile, lineCount: number | undefined): FileRead {
  const isPatternOrVariable = /[*?$]/.test(path);
  if (!window || isPatternOrVariable) return { path, whole: false };
  const { first } = window;
  const last = lineCount === undefined ? window.last : Math.min(window.last, first + lineCount - 1);
  const whole = first === 1 && (window.last === Infinity || last < window.last);
  return Number.isFinite(last) && first <= last ? { path, span: { first, last }, whole } : { path, whole };
}

function countLines(text: string): number {
  if (text === "" || text === NO_OUTPUT) return 0;
  let count = text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
