import type { Rewrite } from "../conversation/conversation.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { omittedArguments, type Edit, type Splice } from "./edit.ts";
import { textIn } from "./line-ranges.ts";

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

/** What goes out for the call with this edit. */
export function render(edit: Edit, call: TrackedCall): Rewrite {
  if (call.rendered?.edit !== edit) call.rendered = { edit, rewrite: toRewrite(edit, call.source.result) };
  return call.rendered.rewrite;
}

function toRewrite(edit: Edit, original: string): Rewrite {
  const splices = edit.changes.flatMap((change) => change.splices);
  const body = splices.length > 0 ? applySplices(original.split("\n"), splices) : original;
  const separator = body === "" || body.endsWith("\n") ? "" : "\n";
  return {
    result: `${body}${separator}${edit.nudge ? `${edit.nudge}\n` : ""}${edit.trailer}`,
    dropAttachments: edit.changes.some((change) => change.dropsAttachments),
    omitArguments: omittedArguments(edit.changes),
  };
}
