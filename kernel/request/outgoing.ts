import type { Call, Message, Outgoing, Rewrite } from "../conversation/conversation.ts";
import type { Edit } from "../edits/edit.ts";
import { render } from "../edits/render.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { timeSlice } from "../support/time-slice.ts";
import type { Visit } from "./visit.ts";

export const UNTOUCHED: Outgoing = { rewrites: new Map(), withoutReasoning: new Set() };

export async function outgoing(
  { history, ledger }: Visit,
  editOf: (call: TrackedCall) => Edit | undefined,
): Promise<Outgoing> {
  const rewrites = new Map<Call, Rewrite>();
  const withoutReasoning = new Set<Message>();
  await timeSlice.each(history.messages, ({ source, calls }) => {
    if (source.reasoning.length > 0 && ledger.state.withoutReasoning.has(source.id))
      withoutReasoning.add(source);
    for (const call of calls) {
      const edit = editOf(call);
      if (edit) rewrites.set(call.source, render(edit, call));
    }
  });
  return { rewrites, withoutReasoning };
}
