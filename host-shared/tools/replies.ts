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

export function describeCopiedMarker({ line, handle, hidesText }: CopiedMarker): string {
  const remedy = hidesText
    ? `Get the real text by reading the file again, or with recall ${handle}, and write that.`
    : "Write the same without that line.";
  return `Nothing was written: the line ${printable(line)} is a marker of the context pruner, not file text. ${remedy}`;
}
