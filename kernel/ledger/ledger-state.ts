import type { Edit } from "../edits/edit.ts";
import type { Fold } from "../edits/layout.ts";
import { NO_TOTALS, type Totals } from "../planning/accounts.ts";
import { Branches } from "./branches.ts";
import type { BranchState, Entry, OrderRecord as Order, RequestRecord } from "./records.ts";

export type { Order, RequestRecord };

/** An undo further back than this many folds of the same run folds afresh. */
const REPLACED_FOLDS_KEPT = 6;

/** What a ledger knows of one call. */
export interface StoredCall {
  /** Another takes its place when the file is read again. */
  readonly ledger: LedgerState;
  readonly key: string;
  readonly handle: number;
  fingerprint: string;
  edit: Edit | undefined;
}

/** The sum of a ledger's entries. */
export class LedgerState {
  readonly calls = new Map<string, StoredCall>();
  readonly callsByHandle: (StoredCall | undefined)[] = [];
  readonly withoutReasoning = new Map<string, string>();
  readonly openings = new Set<string>();
  readonly compacted = new Map<string, NonNullable<NonNullable<Entry["compacted"]>[number][1]>>();
  readonly compactedChanges = new Map<string, number>();
  folds: readonly Fold[] = [];
  /** The note that follows the host's next summary. */
  earlierWords = "";
  lastHandle = 0;
  orders: readonly Order[] = [];
  pins: ReadonlySet<number> = new Set();
  pinnedFiles: readonly string[] = [];
  /** Set once the user has switched manual mode in this session. */
  manual: boolean | undefined;
  request: RequestRecord | undefined;
  totals: Totals = NO_TOTALS;
  branches = new Branches();

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.apply(entry);
  }

  apply(entry: Entry): void {
    if (entry.move) return this.enter(this.branches.move(entry.move, this.branchState()));
    if (entry.request) this.branches.noteRequest(entry.request);
    if (entry.branches) this.branches = new Branches(entry.branches);
    for (const [key, handle, fingerprint] of entry.calls ?? []) {
      // Of two processes that register a call at once, the first decides its handle.
      const call = this.calls.get(key) ?? { ledger: this, key, handle, fingerprint, edit: undefined };
      call.fingerprint = fingerprint;
      this.calls.set(key, call);
      this.callsByHandle[call.handle] = call;
      this.lastHandle = Math.max(this.lastHandle, handle);
    }
    for (const [key, edit] of entry.edits ?? []) {
      const call = this.calls.get(key);
      if (call) call.edit = edit ?? undefined;
    }
    for (const [id, fingerprint] of entry.withoutReasoning ?? []) this.withoutReasoning.set(id, fingerprint);
    for (const opening of entry.openings ?? []) this.openings.add(opening);
    for (const [id, facts] of entry.compacted ?? []) {
      if (facts) this.compacted.set(id, facts);
      else this.compacted.delete(id);
    }
    for (const [path, handle] of entry.compactedChanges ?? []) this.compactedChanges.set(path, handle);
    if (entry.folds?.length) this.folds = withoutOldest([...this.folds, ...entry.folds]);
    this.earlierWords = entry.earlierWords ?? this.earlierWords;
    if (entry.pins) this.pins = new Set(entry.pins);
    this.lastHandle = Math.max(this.lastHandle, entry.lastHandle ?? 0);
    this.pinnedFiles = entry.pinnedFiles ?? this.pinnedFiles;
    this.orders = entry.orders ?? this.orders;
    this.manual = entry.manual ?? this.manual;
    this.request = entry.request ?? this.request;
    this.totals = entry.totals ?? this.totals;
  }

  toEntry(): Entry {
    const { lastHandle, manual, totals } = this;
    return {
      ...this.branchState(),
      calls: [...this.calls.values()].map(({ key, handle, fingerprint }) => [key, handle, fingerprint]),
      openings: [...this.openings],
      pins: [...this.pins],
      pinnedFiles: this.pinnedFiles,
      branches: this.branches.toRecord(),
      lastHandle,
      manual,
      totals,
    };
  }

  private branchState(): BranchState {
    const { folds, earlierWords, orders, request } = this;
    return {
      edits: [...this.calls.values()].flatMap(({ key, edit }) => (edit ? [[key, edit] as const] : [])),
      withoutReasoning: [...this.withoutReasoning],
      compacted: [...this.compacted],
      compactedChanges: [...this.compactedChanges],
      folds,
      earlierWords,
      orders,
      request,
    };
  }

  private enter({ request, ...decisions }: BranchState): void {
    for (const call of this.calls.values()) call.edit = undefined;
    for (const map of [this.withoutReasoning, this.compacted, this.compactedChanges]) map.clear();
    this.folds = [];
    this.apply(decisions);
    this.request = request;
  }
}

function withoutOldest(folds: readonly Fold[]): Fold[] {
  const covers = (later: Fold, fold: Fold): boolean =>
    later.first[1] <= fold.first[1] && fold.last[1] <= later.last[1];
  return folds.filter(
    (fold, at) => folds.slice(at + 1).filter((later) => covers(later, fold)).length <= REPLACED_FOLDS_KEPT,
  );
}
