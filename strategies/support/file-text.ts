import type { Facts, ToolCall } from "../../kernel/strategy-api.ts";

/** `12: `, `12→` or `12<tab>` from a read tool, or `    12<tab>` from `nl` and `cat -n`. */
const TOOL_PREFIX = /^ *(\d+)(?:: ?|[\t→])/;
const SHELL_PREFIX = /^ *(\d+)\t/;
/** In the output of any other command, a number before a tab is data. */
const NUMBERING_COMMAND = /\bnl\s|\bcat\s+-[a-z]*n/;

export interface BareLines {
  /** The lines of the result, without the line numbers that a tool put before a file's text. */
  readonly texts: readonly string[];
  /** The number that each line has in its file, where that is known. */
  readonly numbers: readonly (number | undefined)[];
}

export function bareLinesOf({ lines, facts }: ToolCall): BareLines {
  const { numberedLines, command = "" } = facts;
  if (!numberedLines && !NUMBERING_COMMAND.test(command))
    return { texts: lines, numbers: plainNumbers(lines, facts) };
  const { start, end } = numberedLines ?? { start: 0, end: lines.length };
  const pattern = numberedLines ? TOOL_PREFIX : SHELL_PREFIX;
  const prefixes = lines.map((line, index) => (start <= index && index < end ? pattern.exec(line) : null));
  return {
    texts: lines.map((line, index) => line.slice(prefixes[index]?.[0].length)),
    numbers: prefixes.map((prefix) => (prefix ? Number(prefix[1]) : undefined)),
  };
}

function plainNumbers(lines: readonly string[], { plainLines, reads }: Facts): BareLines["numbers"] {
  const first = reads[0]?.span?.first;
  if (!plainLines || first === undefined) return [];
  const { start, end } = plainLines;
  return lines.map((_, index) => (start <= index && index < end ? first + index - start : undefined));
}
