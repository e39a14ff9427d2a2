/** Says what the host must change in its outgoing request. */
import type { Call, Message, Outgoing, Rewrite } from "../conversation/conversation.ts";
import type { Draft } from "../edits/draft.ts";
import { render } from "../edits/render.ts";
import type { Request } from "./read.ts";

export const UNTOUCHED: Outgoing = {
  rewrites: new Map(),
  withoutReasoning: new Set(),
  folded: new Set(),
  notes: new Map(),
};

export function write({ history }: Request, draft: Draft): Outgoing {
  const { given } = history;
  const rewrites = new Map<Call, Rewrite>();
  const withoutReasoning = new Set<Message>();
  for (const message of draft.messages) {
    if (draft.lacksReasoning(message)) withoutReasoning.add(message.source);
    for (const call of message.calls) {
      const edit = draft.editOf(call);
      if (edit) rewrites.set(call.source, render(edit, call));
    }
  }
  // A set of them would take time in step with the history.
  const size = given.length - draft.messages.length;
  const sent = new Set(size > 0 ? draft.messages.map(({ source }) => source) : []);
  const folded = { size, has: (message: Message) => size > 0 && !sent.has(message) };
  const notes = new Map<Message, string>();
  draft.layout.notes.forEach((text, { index }) => notes.set(given[index]!, text));
  return { rewrites, withoutReasoning, folded, notes };
}
