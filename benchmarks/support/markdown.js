/** One decimal for small figures, none for large ones. */
export function figure(value) {
  return value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 });
}

/** Columns of numbers are aligned to the right. */
export function table(header, rows) {
  const isNumeric = header.map((_, column) => rows.every((row) => typeof row[column] === "number"));
  const cells = [header, ...rows].map((row) =>
    row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)),
  );
  const widths = header.map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const pad = (cell, column) =>
    isNumeric[column] ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  const rule = widths.map((width, column) => (isNumeric[column] ? ":" : "").padStart(width, "-"));
  const [head, ...body] = cells.map((row) => row.map(pad));
  return [head, rule, ...body].map((row) => `| ${row.join(" | ")} |`).join("\n");
}
