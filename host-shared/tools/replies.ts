/** What the model is told in answer to a call. It stays in the context, so it is terse. */
import {
  printable,
  tokenCount,
  type CopiedMarker,
  type NamedResult,
  type Receipt,
} from "../../kernel/index.ts";
import { describeSkips, handleList, tokensIn } from "../text/wording.ts";

export function describeReceipt({ now, later, skipped }: Receipt): string {
  const named = (results: readonly NamedResult[]): string =>
    `${handleList(results.map(({ handle }) => handle))} (${tokenCount(tokensIn(results))} tokens)`;
  return [
    ...(now.length > 0 ? [`Removed from the next request on: ${named(now)}.`] : []),
    ...(later.length > 0 ? [`Will go at the next prune, no need to ask again: ${named(later)}.`] : []),
    ...describeSkips(skipped),
  ].join("\n");
}

export function describeCopiedMarker(marker: CopiedMarker): string {
  return `Nothing was written: the line ${printable(marker.line)} ${remedyFor(marker)}`;
}

function remedyFor(marker: CopiedMarker): string {
  const isMarker = "is a marker of the context pruner, not file text.";
  switch (marker.kind) {
    case "gap":
      return `${isMarker} Get the real text by reading the file again, or with recall ${marker.handle}, and write that.`;
    case "label":
      return `${isMarker} Write the same without that line.`;
    case "note":
      return `${isMarker} Get the real text by reading the file again, or with recall, and write that.`;
    case "quote":
      return 'and the next ones are from a digest, whose "| " is not file text. Write the same without it.';
  }
}
