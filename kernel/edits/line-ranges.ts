import type { LineRange } from "../strategy-api.ts";

export function overlap(a: LineRange, b: LineRange): boolean {
  return a.start < b.end && b.start < a.end;
}

/** The parts of `whole` that no range of `taken` covers, in order. */
export function without(whole: LineRange, taken: readonly LineRange[]): LineRange[] {
  const rest: LineRange[] = [];
  let start = whole.start;
  for (const range of taken.filter((range) => overlap(range, whole)).sort((a, b) => a.start - b.start)) {
    if (range.start > start) rest.push({ start, end: range.start });
    start = Math.max(start, range.end);
  }
  return start < whole.end ? [...rest, { start, end: whole.end }] : rest;
}

export function textIn(lines: readonly string[], { start, end }: LineRange): string {
  return lines.slice(start, end).join("\n");
}
