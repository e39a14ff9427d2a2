/** Finds what source code declares, and the headings of Markdown. */

export interface Named {
  readonly name: string;
  /** An index of the lines that were searched. */
  readonly line: number;
}

const MODIFIERS =
  /(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|abstract|static|async) )*/.source;
const NAME = /([\p{ID_Start}_$][\p{ID_Continue}$]*)/u.source;
const KEYWORD =
  /function\*?|class|interface|type|enum|struct|trait|impl|module|fn|fun|def|func(?: \([^)]*\))?/.source;
/** What follows the name tells a declaration from prose such as "type this in", and from an import. */
const AFTER_NAME = /(?= ?(?:$|[({<[:;=?!])| (?:extends|implements|for|where) | [\w.*[\]]+(?:$| ?[{(]))/
  .source;
/** Each captures the name. Together they cover the usual layout of most languages. */
const DEFINITION = new RegExp(`^\\s{0,4}${MODIFIERS}(?:${KEYWORD}) ${NAME}${AFTER_NAME}`, "u");
const VARIABLE = new RegExp(`^${MODIFIERS}(?:const(?: enum)?|let|var) ${NAME}${AFTER_NAME}`, "u");
/** A method, or a call: they begin alike. */
const METHOD_START = new RegExp(
  `^(\\t| {2}| {4})${MODIFIERS}(?!(?:if|for|while|switch|catch|function|func|return)\\b)${NAME}(?:<[^>]*>)?\\(`,
  "u",
);
/** The parameters end, and a body begins. */
const SIGNATURE_END = /\)(?:: .*)? \{$/;
const PASSES_FUNCTION = /\bfunc(?:tion)?\b/;
const MAX_PARAMETER_LINES = 20;

const HEADING = /^(#{1,3}) +([^\p{Cc}]+)$/u;
const MAX_HEADING_LENGTH = 100;
const FENCE = /^\s*(?:[-*] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
/** A file's text starts within this many lines of the result, after what the tool says of it. */
const HEADER_LINES = 4;

export function declarationsIn(lines: readonly string[]): Named[] {
  const found: Named[] = [];
  lines.forEach((text, line) => {
    const name = (DEFINITION.exec(text) ?? VARIABLE.exec(text))?.[1] ?? methodAt(lines, line);
    if (name) found.push({ name, line });
  });
  return found;
}

function methodAt(lines: readonly string[], line: number): string | undefined {
  const text = lines[line]!;
  const start = METHOD_START.exec(text);
  if (!start) return undefined;
  const [, indent, name] = start;
  const last = text.endsWith("(")
    ? lines.slice(line + 1, line + MAX_PARAMETER_LINES).find((later) => later.startsWith(`${indent})`))
    : text;
  return last && SIGNATURE_END.test(last) && !PASSES_FUNCTION.test(last) ? name : undefined;
}

/** In code and in front matter, `#` starts a comment. `isFromTop` is false for a later part of a file. */
export function headingsIn(lines: readonly string[], isFromTop: boolean): Named[] {
  const headings: Named[] = [];
  let fence = isFromTop ? undefined : fenceOpenAtStart(lines);
  for (let line = isFromTop ? afterFrontMatter(lines) : 0; line < lines.length; line++) {
    const [, mark, info] = FENCE.exec(lines[line]!) ?? [];
    if (mark && !fence) fence = mark;
    else if (fence && mark?.startsWith(fence) && !info) fence = undefined;
    const [, level, title] = HEADING.exec(lines[line]!) ?? [];
    // A part may lie within one block of code, and a document's title is at its top.
    if (fence || !title || title.length > MAX_HEADING_LENGTH || (level === "#" && !isFromTop)) continue;
    headings.push({ name: /[,\]]|:\d+$/.test(title) ? JSON.stringify(title) : title, line });
  }
  return headings;
}

/** Only an opening fence names a language, so the plain ones before it pair up unless one closes a block. */
function fenceOpenAtStart(lines: readonly string[]): string | undefined {
  const fences = lines.map((line) => FENCE.exec(line)).filter((fence) => fence !== null);
  const named = fences.findIndex(([, , info]) => info);
  return (named < 0 ? fences.length : named) % 2 === 1 ? fences[0]![1] : undefined;
}

function afterFrontMatter(lines: readonly string[]): number {
  const start = lines.slice(0, HEADER_LINES).findIndex((line) => line === "---" || line === "+++");
  const isFirst = start >= 0 && !lines.slice(0, start).some((line) => HEADING.test(line));
  return isFirst ? lines.indexOf(lines[start]!, start + 1) + 1 : 0;
}
