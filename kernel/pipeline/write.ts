/** Says what the host must change in its outgoing request. */
import type { Call, Message, Outgoing, Rewrite } from "../conversation/conversation.ts";
import type { Draft } from "../edits/draft.ts";
import { render } from "../edits/render.ts";

export const UNTOUCHED: Outgoing = { rewrites: new Map(), withoutReasoning: new Set() };

export function write(draft: Draft): Outgoing {
  const rewrites = new Map<Call, Rewrite>();
  const withoutReasoning = new Set<Message>();
  for (const message of draft.messages) {
    if (draft.lacksReasoning(message)) withoutReasoning.add(message.source);
    for (const call of message.calls) {
      const edit = draft.editOf(call);
      if (edit) rewrites.set(call.source, render(edit, call));
    }
  }
  return { rewrites, withoutReasoning };
}
