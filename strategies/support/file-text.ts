/** Tells a file's text from the line numbers that a tool put before it. */
import type { ToolCall } from "../../kernel/strategy-api.ts";

/** `12: `, `12→` or `12<tab>` from a read tool, or `    12<tab>` from `nl` and `cat -n`. */
const TOOL_PREFIX = /^ *(\d{1,9})(?:: ?|[\t→])/;
const SHELL_PREFIX = /^ *(\d{1,9})\t/;
/** In the output of any other command, a number before a tab is data. */
const NUMBERING_COMMAND = /\bnl\b|\bcat\s+-[a-z]*n/;
/** Numbers every line from the top of a file. Plain `nl` skips blank lines, and after a pipe it starts anew. */
const NUMBERS_FILE = /^\s*(?:nl -ba|cat -n) [^\s|-][^\s|*?]*\s*(?:\||$)/;

export interface BareLines {
  /** The lines of the result, without the line numbers that a tool put before a file's text. */
  readonly texts: readonly string[];
  /** The number that each line has in its file, where the result shows one file and that is certain. */
  readonly numbers: readonly (number | undefined)[];
}

export function bareLinesOf(call: ToolCall): BareLines {
  const { lines, facts } = call;
  const prefixes = numberPrefixesOf(call);
  if (!prefixes) return { texts: lines, numbers: plainNumbers(call) };
  const isCertain = facts.numberedLines !== undefined || numbersOneFile(call);
  return {
    texts: lines.map((line, index) => line.slice(prefixes[index]?.[0].length)),
    numbers: isCertain ? prefixes.map((prefix) => (prefix ? Number(prefix[1]) : undefined)) : [],
  };
}

/** What stands before each line, with the number as its first group. Undefined if nothing numbered them. */
export function numberPrefixesOf({ lines, facts }: ToolCall): (RegExpExecArray | null)[] | undefined {
  const { numberedLines, command = "" } = facts;
  if (!numberedLines && !NUMBERING_COMMAND.test(command)) return undefined;
  const { start, end } = numberedLines ?? { start: 0, end: lines.length };
  const pattern = numberedLines ? TOOL_PREFIX : SHELL_PREFIX;
  return lines.map((line, index) => (start <= index && index < end ? pattern.exec(line) : null));
}

function numbersOneFile({ facts: { reads, command = "" } }: ToolCall): boolean {
  return (
    new Set(reads.map(({ path }) => path)).size === 1 &&
    command.split(/[;&\n]/).every((part) => !NUMBERING_COMMAND.test(part) || NUMBERS_FILE.test(part))
  );
}

function plainNumbers({ lines, facts: { plainLines, reads } }: ToolCall): BareLines["numbers"] {
  const first = reads[0]?.span?.first;
  if (!plainLines || first === undefined) return [];
  const { start, end } = plainLines;
  return lines.map((_, index) => (start <= index && index < end ? first + index - start : undefined));
}
