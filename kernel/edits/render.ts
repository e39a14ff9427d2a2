import type { Rewrite } from "../conversation/conversation.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import { omittedArguments, type Edit } from "./edit.ts";
import { applySplices } from "./splices.ts";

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
