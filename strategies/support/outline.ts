/** What a person would jot down about a result before putting it away: enough to know when to look again. */
import { stripVTControlCharacters } from "node:util";
import type { ToolCall } from "../../kernel/strategy-api.ts";
import { bareLinesOf, type BareLines } from "./file-text.ts";
import { addTo } from "./groups.ts";
import { memoize } from "./memoize.ts";

/** An outline takes this share of the result's length, within these bounds in characters. */
const BUDGET = { share: 0.08, min: 240, max: 2400 };
/** Whatever the bounds say. */
const LARGEST_SHARE = 0.3;
/** Declarations and paths start early in their line. The cut also bounds the work on minified text. */
const LINE_START = 240;

const MODIFIERS =
  /(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|abstract|static|async) )*/.source;
/** Each captures the name. Together they cover the usual layout of most languages, and Markdown. */
const DECLARATIONS = [
  `^\\s{0,4}${MODIFIERS}(?:function\\*?|class|interface|type|enum|struct|trait|impl|module|fn|fun|def|func(?: \\([^)]*\\))?) ([\\w$]+)`,
  `^${MODIFIERS}(?:const(?: enum)?|let|var) ([\\w$]+)`,
  `^(?:\\t| {2}| {4})${MODIFIERS}(?!(?:if|for|while|switch|catch|function)\\b)([\\w$]+)(?:<[^>]*>)?\\((?:.*\\{)?\\r?$`,
].map((source) => new RegExp(source));
const HEADING = /^#{1,3} (.{1,60})/;
const PROSE_FILE = /\.(?:mdx?|markdown)$/i;

/** What a search or a diff puts before a line of a file. */
const HIT_PREFIX = /^(?:[^\s:]+?[:-])?\d+[:-]|^ {2}Line \d+: |^[-+ ]/;
/** A path at the start of a line, or after what `git` and `ls -l` put before one. */
const LISTED_PATH =
  /^(?:diff --git a\/|\s*(?:[MADR?]{1,2}|modified:|[-dl][rwx-]{9}.*\d)\s+|\s*)((?:[\w@./-]*\/)?[\w.-]*\w\.[a-z]{1,5})(?=$|[:\r]| [|b]|[-(]\d)/;
/** The last folders of a path are enough to tell files apart. */
const FOLDERS_SHOWN = 3;

/** Empty when the result has no structure that we know. */
export const outlineOf = memoize((call: ToolCall): string => {
  const { length } = call.text;
  const budget = Math.min(BUDGET.max, LARGEST_SHARE * length, Math.max(BUDGET.min, BUDGET.share * length));
  const { texts, numbers } = bareLinesOf(call);
  const lines = texts.map((line) => stripVTControlCharacters(line.slice(0, LINE_START)));
  const entries =
    call.facts.reads.length > 0 ? outlineFile(call, lines, numbers) : outlineOutput(call, lines);
  return entries.length > 0 ? `outline: ${fit([...new Set(entries)], budget)}` : "";
});

/** Declarations or headings, each with its line number where that is known. */
function outlineFile(call: ToolCall, lines: readonly string[], numbers: BareLines["numbers"]): string[] {
  const { kind, reads } = call.facts;
  const isProse = reads.every(({ path }) => PROSE_FILE.test(path));
  const firstLine =
    kind === "read" && reads.length === 1 && numbers.length === 0 ? reads[0]?.span?.first : undefined;
  return lines.flatMap((line, index) => {
    const name = isProse ? headingIn(line) : declarationIn(line);
    const number = firstLine === undefined ? numbers[index] : firstLine + index;
    return name === undefined ? [] : [number === undefined ? name : `${name}:${number}`];
  });
}

/** The files that a search, a diff or a tool names, then the declarations that it shows. */
function outlineOutput({ facts }: ToolCall, lines: readonly string[]): string[] {
  if (facts.kind === "fetch") return lines.flatMap((line) => headingIn(line) ?? []);
  const paths = new Set(lines.flatMap((line) => LISTED_PATH.exec(line)?.[1] ?? []));
  return [...byFolder(paths), ...lines.flatMap((line) => declarationIn(line.replace(HIT_PREFIX, "")) ?? [])];
}

function headingIn(line: string): string | undefined {
  return HEADING.exec(line)?.[1]?.trim();
}

function declarationIn(line: string): string | undefined {
  for (const pattern of DECLARATIONS) {
    const name = pattern.exec(line)?.[1];
    if (name) return name;
  }
  return undefined;
}

/** Names each folder once, as in `src/{a.ts,b.ts}`. */
function byFolder(paths: Iterable<string>): string[] {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const segments = path.split("/");
    const name = segments.pop() ?? "";
    addTo(folders, segments.slice(-FOLDERS_SHOWN).join("/"), name);
  }
  return [...folders].flatMap(([folder, names]) => {
    if (folder === "") return names;
    if (names.length === 1) return [`${folder}/${names[0]}`];
    return `${folder}/{${names.join("\n")}}`.split("\n");
  });
}

function fit(entries: readonly string[], budget: number): string {
  let used = 0;
  const fitting = entries.filter((entry) => (used += entry.length + 2) <= budget);
  const rest = entries.length - fitting.length;
  return [...fitting, ...(rest > 0 ? [`${rest} more`] : [])].join(", ");
}
