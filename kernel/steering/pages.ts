/** Cuts a text into pages that the host will not truncate. */

/** The most that the host lets a tool return. */
export interface OutputCap {
  readonly lines: number;
  readonly bytes: number;
}

/** A place in a text. Both count from 0. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A line, or the part of it from `column` on, behind a prefix that is not part of it. */
export interface Row extends Position {
  readonly prefix: string;
  readonly text: string;
}

export interface Page {
  readonly text: string;
  /** Where the next page starts, unless this is the last. */
  readonly next?: Position | undefined;
}

/** Room for the line that says how to go on. */
const FOOTER: OutputCap = { lines: 1, bytes: 200 };
/** Under an absurd cap, a page still makes progress. */
const SMALLEST_PAGE: OutputCap = { lines: 1, bytes: 64 };

/** As many whole rows as fit, or the start of a row that is too long for any page. */
export function firstPage(rows: readonly Row[], cap: OutputCap): Page {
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
  return { text: prefix + text.slice(0, read), next: { line, column: column + read } };
}
