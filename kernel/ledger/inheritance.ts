import type { Change } from "../edits/edit.ts";
import { summaryOf, type History } from "../conversation/history.ts";
import { splitCallKey, type TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { Fold, MessagePlace } from "../edits/layout.ts";
import { fingerprint } from "../support/fingerprint.ts";
import type { Entry } from "./records.ts";
import { wordsId } from "./archive.ts";
import { LedgerState, type StoredCall } from "./ledger-state.ts";
import type { Relative, Store } from "./store.ts";

type SharedCall = readonly [parent: StoredCall, own: TrackedCall];

export interface Parent extends Pick<Relative, "originals"> {
  readonly ledger: LedgerState;
  readonly shared: readonly SharedCall[];
}

/** A fork finds its parent by the first call of this. An attached file would not do: unrelated sessions start with the same one. */
export function firstStepOf({ messages }: History): TrackedMessage | undefined {
  return messages.find((message) => message.role === "assistant" && message.hasCalls);
}

/** Of the sessions that began with the same call, the one that shares most of the history. */
export async function findParent(store: Store, history: History): Promise<Parent | undefined> {
  const opening = firstStepOf(history)?.calls[0];
  if (!opening) return undefined;
  const calls = history.unpackAllCalls();
  let best: Parent | undefined;
  for await (const { entries, handle, originals } of store.relatives(opening.fingerprint)) {
    const ledger = new LedgerState(entries);
    const shared = sharedCalls(ledger, handle, calls);
    if (!shared.some(([, own]) => own === opening)) continue;
    if (shared.length > (best?.shared.length ?? 0)) best = { ledger, shared, originals };
    if (shared.length === calls.length) break;
  }
  return best;
}

/** Recognises a message in a fork, where its id is new. */
export function messageFingerprint({ source, calls }: TrackedMessage): string {
  return fingerprint(...source.reasoning, ...source.texts, ...calls.map((call) => call.fingerprint));
}

/** A bare "Done." behind hidden reasoning may have a twin, with the same fingerprint. */
function mayHaveTwin({ source }: TrackedMessage): boolean {
  return source.calls.length === 0 && source.reasoning.every((text) => text === "");
}

/** Where a provider reuses call ids, a shared call may have been matched with a twin from elsewhere in the parent. */
function hasTwinCalls(parent: LedgerState, shared: readonly SharedCall[]): boolean {
  const matched = new Set(shared.map(([call]) => call));
  const contents = new Set(shared.map(([call]) => call.fingerprint));
  return [...parent.calls.values()].some((call) => !matched.has(call) && contents.has(call.fingerprint));
}

/** The calls, from the history's first on, that a fork has in common with a possible parent. */
function sharedCalls(
  parent: LedgerState,
  openingHandle: number,
  calls: readonly TrackedCall[],
): SharedCall[] {
  const shared: SharedCall[] = [];
  // The parent also lists calls that were undone, which are skipped.
  for (const call of parent.calls.values()) {
    const next = calls[shared.length];
    if (call.handle >= openingHandle && call.fingerprint === next?.fingerprint) shared.push([call, next]);
  }
  return shared;
}

/** What the fork's summary stands for, under the parent's ids, and the keys of its originals. */
export function inheritCompacted(
  { ledger, shared }: Parent,
  history: History,
): { entry: Entry; originals: string[] } {
  const all = summaryOf(history.messages) ? [...ledger.compacted] : [];
  // The parent may have compacted again since.
  const end = all.findIndex(([id]) => id === splitCallKey(shared[0]![0].key).messageId);
  const compacted = new Map(end < 0 ? all : all.slice(0, end));
  const calls = [...ledger.calls.values()].filter(({ key }) => compacted.has(splitCallKey(key).messageId));
  const handles = new Set(calls.map(({ handle }) => handle));
  return {
    entry: {
      compacted: [...compacted],
      calls: calls.map(({ key, handle, fingerprint }) => [key, handle, fingerprint]),
      compactedChanges: [...ledger.compactedChanges].filter(([, handle]) => handles.has(handle)),
    },
    originals: [...compacted.keys().map(wordsId), ...calls.map(({ fingerprint }) => fingerprint)],
  };
}

/**
 * The parent's decisions for the shared history, under the fork's ids. A reference to something that is
 * not shared keeps the parent's id, so it dangles and is mended like any other.
 */
export function inherit({ ledger: parent, shared }: Parent, history: History): Entry {
  const keys = new Map(shared.map(([{ key }, own]) => [key, own.key]));
  const messageIds = new Map(shared.map(([{ key }, own]) => [splitCallKey(key).messageId, own.message.id]));
  const translate = <Item extends { basis?: string | undefined }>(item: Item): Item =>
    item.basis ? { ...item, basis: messageIds.get(item.basis) ?? item.basis } : item;
  const repoint = ({ pointer, ...change }: Change): Change =>
    pointer ? { ...change, pointer: { ...pointer, call: keys.get(pointer.call) ?? pointer.call } } : change;
  const withoutReasoning = new Set(parent.withoutReasoning.values());
  const stripped = history.messages.filter(
    (message) => message.source.reasoning.length > 0 && withoutReasoning.has(messageFingerprint(message)),
  );
  // Without a request on record, all bound reasoning goes, which is legal whichever twin was meant.
  const request = stripped.some(mayHaveTwin) || hasTwinCalls(parent, shared) ? undefined : parent.request;

  // The fork's history is a prefix of the parent's, so a message that ends a shared fold is at the same index.
  const at = (index: number): string | undefined => history.messages[index]?.id;
  const relocate = ([, index]: MessagePlace): MessagePlace => [at(index)!, index];
  const isShared = ({ last: [id, index], by }: Fold): boolean =>
    by === "compaction"
      ? history.messages[index]?.source.isSummary === true
      : messageIds.has(id) && messageIds.get(id) === at(index);
  const folds = parent.folds.filter(isShared).map((fold) => ({
    ...fold,
    first: relocate(fold.first),
    last: relocate(fold.last),
    kept: fold.kept.map(relocate),
    notes: fold.notes.map(([place, text]) => [relocate(place), text] as const),
  }));

  return {
    folds,
    calls: shared.map(([{ handle }, own]) => [own.key, handle, own.fingerprint]),
    lastHandle: parent.lastHandle,
    edits: shared.flatMap(([{ edit }, own]) => {
      return edit ? [[own.key, { ...edit, changes: edit.changes.map(repoint).map(translate) }] as const] : [];
    }),
    withoutReasoning: stripped.map((message) => [message.id, messageFingerprint(message)]),
    orders: parent.orders.map(translate),
    pins: [...parent.pins],
    pinnedFiles: parent.pinnedFiles,
    manual: parent.manual,
    request: request && {
      ...request,
      firstMessage: history.messages[0]!.id,
      lastMessage: history.messages.at(-1)!.id,
      countedTokens: undefined,
      baselineFrom: messageIds.get(request.baselineFrom ?? ""),
    },
  };
}
