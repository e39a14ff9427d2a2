/** Turns proposals into splices. Workers use it to measure a proposal, the host thread to apply one. */
import type { Facts, Gap, LineRange, Remove } from "../strategy-api.ts";
import type { Splice } from "./edit.ts";
import { without } from "./line-ranges.ts";
import { removedLinesMarker, summaryMarker } from "./markers.ts";

export function removalSplices(
  { keep = [], summary }: Pick<Remove, "keep" | "summary">,
  lineCount: number,
  { instructions }: Facts,
): Splice[] {
  const kept = instructions ? [...keep, instructions] : keep;
  // When no line stays, the trailer alone marks the gap.
  const gaps = without({ start: 0, end: lineCount }, kept).map((range) =>
    kept.length > 0 ? { ...range, text: removedLinesMarker(range.end - range.start) } : range,
  );
  return summary?.trim()
    ? [...gaps, { start: lineCount, end: lineCount, text: summaryMarker(summary) }]
    : gaps;
}

/** A gap stops where project instructions begin. */
export function gapRange(gap: Gap, { instructions }: Facts): LineRange | undefined {
  return without(gap, instructions ? [instructions] : [])[0];
}
