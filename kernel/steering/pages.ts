/** Picks the lines of a text that `recall` was asked for, in pages that the host will not truncate. */
import type { Facts } from "../strategy-api.ts";
import { characterStart } from "../support/wording.ts";
import type { Match } from "../workers/protocol.ts";

/** How each line that recall adds to an original starts. */
export const RECALL_MARKER = "[dcp recall:";
export const NO_MATCH = `${RECALL_MARKER} no line matches]`;

/** Of a longer line that matches, only this much around the match is shown. */
const EXCERPT_CHARACTERS = 2000;
/** `40`, `40-80`, `40-`, or with the character at which the first line starts, `40:51000-`. */
const LINES = /^(\d+)(?::(\d+))?(?:\s*([-–,])\s*(\d*))?$/;

type Numbering = Pick<Facts, "kind" | "reads" | "numberedLines">;
const UNNUMBERED: Numbering = { kind: "other", reads: [] };

/** The most that the host lets a tool return. */
export interface OutputCap {
  readonly lines: number;
  readonly bytes: number;
}

/** A place in a text. Both count from 0. */
interface Position {
  readonly line: number;
  readonly column: number;
}

/** A line, or the part of it from `column` on, behind a prefix that is not part of it. */
interface Row extends Position {
  readonly prefix: string;
  readonly text: string;
}

interface Page {
  readonly text: string;
  /** Where the next page starts, unless this is the last. */
  readonly next?: Position | undefined;
}

/** Room for the line that says how to go on. */
const FOOTER: OutputCap = { lines: 1, bytes: 200 };
/** Under an absurd cap, a page still makes progress. */
const SMALLEST_PAGE: OutputCap = { lines: 1, bytes: 64 };

/** Throws in words for the model. */
export async function pageOf(
  {
    text: whole,
    facts = UNNUMBERED,
    warning,
  }: { text: string; facts?: Numbering; warning?: string | undefined },
  wanted: { lines?: string | undefined; search?: ((lines: string[]) => Promise<Match[]>) | undefined },
  cap: OutputCap,
): Promise<string> {
  const lines = whole.split("\n");
  const firstNumber = firstLineNumber(facts);
  const range = wanted.lines?.trim() ? parseLines(wanted.lines, firstNumber, lines) : undefined;
  let rows = rowsIn(lines, range);
  if (rows.length === 0) {
    const lastNumber = firstNumber + (facts.numberedLines?.end ?? lines.length) - 1;
    throw new Error(`This result has lines ${Math.max(1, firstNumber)}-${lastNumber}, not ${wanted.lines}.`);
  }
  if (wanted.search) {
    // `^` means the start of the file's line, behind its number.
    const matches = await wanted.search(
      rows.map(({ text }) => (facts.numberedLines ? text.replace(/^ *\d+(: |→|\t)/, "") : text)),
    );
    rows = matches.map(({ line, column }) => toMatchRow(rows[line]!, column, firstNumber, facts));
    if (rows.length === 0) return NO_MATCH;
  }

  const header = warning ? `${RECALL_MARKER} ${warning}]\n` : "";
  const { text, next } = firstPage(rows, {
    lines: cap.lines - Number(header !== ""),
    bytes: cap.bytes - header.length,
  });
  const end = range && range.last < lines.length ? range.last + firstNumber : "";
  const footer = next ? `\n${moreMarker(`${placeOf(next, firstNumber)}-${end}`)}` : "";
  return `${header}${text}${footer}`.toWellFormed() || `${RECALL_MARKER} no text]`;
}

export function moreMarker(lines: string): string {
  return `${RECALL_MARKER} more with lines "${lines}"]`;
}

/** As many whole rows as fit, or the start of a row that is too long for any page. */
function firstPage(rows: readonly Row[], cap: OutputCap): Page {
  const maxLines = Math.max(SMALLEST_PAGE.lines, cap.lines - FOOTER.lines);
  let room = Math.max(SMALLEST_PAGE.bytes, cap.bytes - FOOTER.bytes);
  const shown: string[] = [];
  for (const row of rows) {
    const line = row.prefix + row.text;
    const bytes = Buffer.byteLength(line) + 1;
    if (bytes > room && shown.length === 0) return startOf(row, room);
    if (bytes > room || shown.length === maxLines) return { text: shown.join("\n"), next: row };
    shown.push(line);
    room -= bytes;
  }
  return { text: shown.join("\n") };
}

function startOf({ line, column, prefix, text }: Row, bytes: number): Page {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - prefix.length - 1));
  const end = characterStart(text, read) || read;
  return { text: prefix + text.slice(0, end), next: { line, column: column + end } };
}

/** The lines of one file go by the file's numbers, as they do in the result and in its outline. */
function firstLineNumber({ kind, reads, numberedLines }: Numbering): number {
  const span = kind === "read" && reads.length === 1 ? reads[0]?.span : undefined;
  return (span?.first ?? 1) - (numberedLines?.start ?? 0);
}

interface Range extends Position {
  readonly last: number;
}

function parseLines(text: string, firstNumber: number, lines: readonly string[]): Range {
  const [, first, column = 0, dash, last] = LINES.exec(text.trim()) ?? [];
  if (first === undefined) throw new Error('"lines" must be a line or a range, such as "40-80".');
  const line = Number(first) - firstNumber;
  // Models write a range as `40:80` too, and only a long line has places that are worth naming.
  if (column && !dash && (lines[line]?.length ?? 0) <= EXCERPT_CHARACTERS)
    return { line, column: 0, last: Number(column) - firstNumber };
  const lastNumber = dash ? Number(last || Infinity) : Number(first);
  return { line, column: Number(column), last: lastNumber - firstNumber };
}

function placeOf({ line, column }: Position, firstNumber: number): string {
  return `${line + firstNumber}${column > 0 ? `:${column}` : ""}`;
}

function rowsIn(lines: readonly string[], range: Range = { line: 0, column: 0, last: Infinity }): Row[] {
  return lines.flatMap((text, line) => {
    const column = line === range.line ? range.column : 0;
    return line < range.line || line > range.last
      ? []
      : { line, column, prefix: "", text: text.slice(column) };
  });
}

/** Each match says where it is, unless the lines show their own numbers. */
function toMatchRow(row: Row, at: number, firstNumber: number, { numberedLines }: Numbering): Row {
  const isLong = row.text.length > EXCERPT_CHARACTERS;
  const from = isLong ? characterStart(row.text, at - EXCERPT_CHARACTERS / 2) : 0;
  const to = characterStart(row.text, from + EXCERPT_CHARACTERS);
  const isCut = to < row.text.length;
  const place = { line: row.line, column: row.column + from };
  return {
    ...place,
    prefix: numberedLines && place.column === 0 ? "" : `${placeOf(place, firstNumber)}: `,
    text: row.text.slice(from, to) + (isCut ? ` ${RECALL_MARKER} the line goes on]` : ""),
  };
}
