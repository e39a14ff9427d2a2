/** Line ranges, and the splices that proposals turn into. Workers measure them; the host thread applies them. */
import type { Facts, Gap, LineRange, Remove } from "../strategy-api.ts";
import type { Splice } from "./edit.ts";
import { condensedMarker, removedLinesMarker, summaryMarker } from "./markers.ts";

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

export function removalSplices(
  { keep = [], summary, action }: Pick<Remove, "keep" | "summary"> & { readonly action?: string },
  lineCount: number,
  { instructions }: Facts,
): Splice[] {
  const kept = instructions ? [...keep, instructions] : keep;
  // When no line stays, the trailer alone marks the gap.
  const gaps = without({ start: 0, end: lineCount }, kept).map((range) =>
    kept.length > 0 ? { ...range, text: removedLinesMarker(range.end - range.start) } : range,
  );
  return summary?.trim()
    ? [
        ...gaps,
        {
          start: lineCount,
          end: lineCount,
          text: (action === "condense" ? condensedMarker : summaryMarker)(summary),
        },
      ]
    : gaps;
}

/** A gap stops where project instructions begin. */
export function gapRange(gap: Gap, { instructions }: Facts): LineRange | undefined {
  return without(gap, instructions ? [instructions] : [])[0];
}

/** `splices` must not overlap. */
export function applySplices(lines: readonly string[], splices: readonly Splice[]): string {
  const pieces: string[] = [];
  let next = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
    if (start > next) pieces.push(textIn(lines, { start: next, end: start }));
    if (text !== undefined) pieces.push(text);
    next = end;
  }
  if (next < lines.length) pieces.push(textIn(lines, { start: next, end: lines.length }));
  return pieces.join("\n");
}
