import type { Call, Facts, FileRead } from "../../../kernel/index.ts";
import { textOf } from "../../json.ts";
import { resolvePath } from "../paths.ts";
import { argument } from "../tool-names.ts";
import { type PrintedFile, type ShellEffects, shellEffects } from "./effects.ts";
import { isComplete, printedLines } from "./output.ts";
import { scriptIn } from "./script.ts";
import { isPattern } from "./words.ts";

export function describeShell(call: Call, directory: string, failed: boolean): Partial<Facts> {
  const command = commandLineOf(argument(call.input, "command"));
  const effects = shellEffects(command, workdirOf(call, directory));
  const isAlone = effects.outputs.length === 1 && effects.printed.length === 1;
  const printedNothing = call.status === "error" || (failed && isAlone);
  const printed = printedNothing ? [] : effects.printed;
  const isAllThere = printed.length > 0 && !failed && isComplete(call);
  const lines = isAllThere && isAlone ? printedLines(call) : undefined;
  const reads = printed.map((file) =>
    isAllThere ? toRead(file, lines && lines.end - lines.start) : { path: file.path, whole: false },
  );
  const possiblePaths = effects.possiblePaths.filter(
    (path) => isPattern(path) || !effects.paths.includes(path),
  );
  return {
    kind: kindOf(effects),
    command,
    reads,
    changes: effects.changes,
    paths: effects.paths,
    ...(possiblePaths.length > 0 && { possiblePaths }),
    ...(lines && reads[0]?.span && { plainLines: lines }),
  };
}

/** The files that another plugin's tool may show, if it runs a command: a terminal's, for example. */
export function possiblePathsOf(call: Call, directory: string): readonly string[] {
  const command = commandLineOf(argument(call.input, "command"));
  if (command === "") return [];
  const line = `${command} ${commandLineOf(call.input.args)}`;
  return shellEffects(line, workdirOf(call, directory)).possiblePaths;
}

function workdirOf({ input }: Call, directory: string): string {
  return resolvePath(directory, textOf(argument(input, "workdir")));
}

/** Codex may give the words of a command instead, most often `bash`, `-lc` and a script. */
function commandLineOf(command: unknown): string {
  if (!Array.isArray(command)) return textOf(command);
  const words = command.map(textOf);
  const [program = "", ...args] = words;
  const script = scriptIn(program.slice(program.lastIndexOf("/") + 1), args);
  if (script !== undefined && args.length === 2) return script;
  return words
    .map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

function kindOf({ outputs, changes }: ShellEffects): Facts["kind"] {
  const [first, ...rest] = outputs.filter((output) => output !== "caption");
  if (changes.length > 0 || rest.some((output) => output !== first)) return "command";
  if (first === "file") return "read";
  return first === "search" ? "search" : "command";
}

/** `lineCount` is known when the file is all that the command printed, and then tells where it ends. */
function toRead({ path, window, hidesErrors }: PrintedFile, lineCount: number | undefined): FileRead {
  if (!window || isPattern(path) || (hidesErrors && !lineCount)) return { path, whole: false };
  const { first } = window;
  const last = lineCount === undefined ? window.last : Math.min(window.last, first + lineCount - 1);
  const whole = first === 1 && (window.last === Infinity || last < window.last);
  return Number.isFinite(last) && first <= last ? { path, span: { first, last }, whole } : { path, whole };
}
