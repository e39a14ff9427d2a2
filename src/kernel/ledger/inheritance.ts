import type { Change } from "../edits/edit.ts";
import type { History } from "../history/history.ts";
import { splitCallKey, type TrackedCall, type TrackedMessage } from "../history/tracked.ts";
import { fingerprint } from "../support/fingerprint.ts";
import type { Entry, Registration } from "./entry.ts";
import type { LedgerState } from "./ledger-state.ts";

export type SharedCall = readonly [parent: Registration, own: TrackedCall];

/** Recognises a message in a fork, where its id is new. The one before it tells two "Done."s apart. */
export function messageFingerprint(message: TrackedMessage, history: History): string {
  const before = message.calls.length === 0 ? history.messages[message.index - 1] : undefined;
  const content = ({ source, calls }: TrackedMessage): string[] => [
    ...source.reasoning,
    ...source.texts,
    ...calls.map((call) => call.fingerprint),
  ];
  return fingerprint(...(before ? content(before) : []), ...content(message));
}

/** The calls, from the opening one on, that a fork has in common with a possible parent. */
export function sharedCalls(parent: LedgerState, openingHandle: number, history: History): SharedCall[] {
  const shared: SharedCall[] = [];
  // The parent also lists calls that were undone, which are skipped.
  for (const registration of parent.calls.values()) {
    const [, handle, content] = registration;
    const next = history.calls[shared.length];
    if (handle >= openingHandle && content === next?.fingerprint) shared.push([registration, next]);
  }
  return shared;
}

/**
 * The parent's decisions for the shared history, under the fork's ids. A reference to something that is
 * not shared keeps the parent's id, so it dangles and is mended like any other.
 */
export function inherit(parent: LedgerState, shared: readonly SharedCall[], history: History): Entry {
  const keys = new Map(shared.map(([[key], own]) => [key, own.key]));
  const messageIds = new Map(
    shared.map(([[key], own]) => [splitCallKey(key).messageId, own.message.source.id]),
  );
  const translate = <Item extends { basis?: string | undefined }>(item: Item): Item =>
    item.basis ? { ...item, basis: messageIds.get(item.basis) ?? item.basis } : item;
  const repoint = ({ pointer, ...change }: Change): Change =>
    pointer ? { ...change, pointer: { ...pointer, call: keys.get(pointer.call) ?? pointer.call } } : change;
  const withoutReasoning = new Set(parent.withoutReasoning.values());

  return {
    calls: shared.map(([[, handle], own]) => [own.key, handle, own.fingerprint]),
    lastHandle: parent.lastHandle,
    edits: shared.flatMap(([[key], own]) => {
      const edit = parent.edits.get(key);
      return edit ? [[own.key, { ...edit, changes: edit.changes.map(repoint).map(translate) }] as const] : [];
    }),
    withoutReasoning: history.messages
      .filter(({ source }) => source.reasoning.length > 0)
      .map((message) => [message.source.id, messageFingerprint(message, history)] as const)
      .filter(([, content]) => withoutReasoning.has(content)),
    orders: parent.orders.map(translate),
    pins: [...parent.pins],
    manual: parent.manual,
    request: parent.request && {
      ...parent.request,
      firstMessage: history.messages[0]!.source.id,
      lastMessage: history.messages.at(-1)!.source.id,
      countedTokens: undefined,
    },
  };
}
