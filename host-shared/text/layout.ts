/** Plain-text layout that fits a transcript in a terminal of 80 columns. */
import truncate from "cli-truncate";
import stringWidth from "string-width";
import { printable, tokenCount, type NamedResult } from "../../kernel/index.ts";

export const WIDTH = 70;
const GAP = "  ";
const ONE_COLUMN_EACH = /^[ -~]*$/;

/** Aligns the cells in columns: to the right where `alignment` has an `r`, and otherwise to the left. */
export function table(rows: readonly (readonly string[])[], alignment = ""): string[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell))));
  const pad = (cell: string, column: number): string => {
    const padding = " ".repeat(widths[column]! - stringWidth(cell));
    return alignment[column] === "r" ? padding + cell : cell + padding;
  };
  return rows.map((row) => row.map(pad).join(GAP).trimEnd());
}

export function bar(share: number, width: number): string {
  const filled = Math.round(Math.min(1, Math.max(0, share)) * width);
  return "█".repeat(filled) + "░".repeat(width - filled);
}

/** Anyone's text as one line of at most `width` columns. */
export function clip(text: string, width: number): string {
  if (!ONE_COLUMN_EACH.test(text)) return truncate(printable(text), width);
  // Every long command is cut for its label, and the library takes as long as parsing it.
  return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
}

/** Handle, size, call and, where there is one, the reason. A call keeps at least half of the room. */
export function resultTable(
  results: readonly (NamedResult & { reason?: string })[],
  width = WIDTH,
): string[] {
  const figures = table(
    results.map(({ handle, tokens }) => [`#${handle}`, tokenCount(Math.max(0, tokens))]),
    "rr",
  );
  const room = width - (figures[0]?.length ?? 0) - GAP.length;
  const reasonWidth = results.reduce(
    (widest, { reason }) => Math.max(widest, reason ? GAP.length + stringWidth(reason) : 0),
    0,
  );
  const labelWidth = Math.max(Math.ceil(room / 2), room - reasonWidth);
  const rows = results.map(({ label, reason = "" }, row) => [
    figures[row]!,
    abridge(label, labelWidth),
    reason,
  ]);
  return table(rows).map((line) => clip(line, width));
}

/** Cuts from the middle, since a path ends with the part that tells. */
function abridge(label: string, width: number): string {
  if (stringWidth(label) <= width) return label;
  const head = truncate(label, Math.floor(width / 3) + 1);
  return head + truncate(label, width - stringWidth(head), { position: "start", truncationCharacter: "" });
}

/** Paragraphs of lines, without the empty ones. */
export function paragraphs(...blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** Keeps the line breaks of a text that may quote anyone, and nothing else that a terminal obeys. */
export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
