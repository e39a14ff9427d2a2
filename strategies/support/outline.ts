/** What a person would jot down about a result before putting it away: enough to know when to look again. */
import { stripVTControlCharacters } from "node:util";
import type { ToolCall } from "../../kernel/strategy-api.ts";
import { declarationsIn, headingsIn } from "./declarations.ts";
import { bareLinesOf, type BareLines } from "./file-text.ts";
import { listedFiles, pathList } from "./listed-files.ts";
import { memoize } from "./memoize.ts";

/** An outline takes this share of the result's length, within these bounds in characters. */
const BUDGET = { share: 0.08, min: 240, max: 2400 };
/** Whatever the bounds say. */
const LARGEST_SHARE = 0.3;
/** Declarations and paths start early in their line. The cut also bounds the work on minified text. */
const LINE_START = 400;
/** Ends a line that was cut. No pattern takes it for the end of a name, a path or a heading. */
const CUT = "\0";

const PROSE_FILE = /\.(?:mdx?|markdown)$/i;
/** What a search or a diff puts before a line of a file. */
const HIT_PREFIX = /^(?:[^\s:]+?[:-])?\d+[:-]|^ {2}Line \d+: |^[-+ ]/;

/** Empty when the result has no structure that we know. No name or path in it is abbreviated. */
export const outlineOf = memoize((call: ToolCall): string => {
  const { length } = call.text;
  const budget = Math.min(BUDGET.max, LARGEST_SHARE * length, Math.max(BUDGET.min, BUDGET.share * length));
  const { texts, numbers } = bareLinesOf(call);
  const lines = texts.map(lineStart);
  const { kind, reads } = call.facts;
  const paths = reads.length > 0 || kind === "fetch" ? [] : listedFiles(call, lines);
  const names = [...new Set(namesIn(call, lines, numbers))];

  const list = pathList(paths, budget);
  let used = list.text.length;
  const fitting = names.filter((name) => (used += name.length + 2) <= budget);
  if (list.count + fitting.length === 0) return "";
  const rest = paths.length + names.length - list.count - fitting.length;
  return `outline: ${[list.text, ...fitting, rest > 0 && `${rest} more`].filter(Boolean).join(", ")}`;
});

function lineStart(line: string): string {
  const start = line.length > LINE_START ? line.slice(0, LINE_START) + CUT : line;
  return stripVTControlCharacters(start).trimEnd();
}

/** Declarations or headings, each with its line number in the file where that is certain. */
function namesIn(call: ToolCall, lines: readonly string[], numbers: BareLines["numbers"]): string[] {
  const { kind, reads } = call.facts;
  if (reads.length === 0) {
    const found =
      kind === "fetch"
        ? headingsIn(lines, true)
        : declarationsIn(lines.map((line) => line.replace(HIT_PREFIX, "")));
    return found.map(({ name }) => name);
  }
  const found = reads.every(({ path }) => PROSE_FILE.test(path))
    ? headingsIn(
        lines,
        reads.every(({ whole, span }) => whole || span?.first === 1),
      )
    : declarationsIn(lines);
  return found.map(({ name, line }) => (numbers[line] === undefined ? name : `${name}:${numbers[line]}`));
}
