import type { Edit } from "../edits/edit.ts";
import { NO_TOTALS, type Totals } from "../planning/accounts.ts";
import type { Entry, Order, Registration, RequestRecord } from "./entry.ts";

/** The sum of a ledger's entries. */
export class LedgerState {
  readonly calls = new Map<string, Registration>();
  readonly keysByHandle = new Map<number, string>();
  readonly edits = new Map<string, Edit>();
  readonly withoutReasoning = new Map<string, string>();
  readonly openings = new Set<string>();
  lastHandle = 0;
  orders: readonly Order[] = [];
  pins: ReadonlySet<number> = new Set();
  /** Set once the user has switched manual mode in this session. */
  manual: boolean | undefined;
  request: RequestRecord | undefined;
  totals: Totals = NO_TOTALS;

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.apply(entry);
  }

  apply(entry: Entry): void {
    for (const registration of entry.calls ?? []) {
      const [key, handle] = registration;
      this.calls.set(key, registration);
      this.keysByHandle.set(handle, key);
      this.lastHandle = Math.max(this.lastHandle, handle);
    }
    for (const [key, edit] of entry.edits ?? []) {
      if (edit) this.edits.set(key, edit);
      else this.edits.delete(key);
    }
    for (const [id, fingerprint] of entry.withoutReasoning ?? []) this.withoutReasoning.set(id, fingerprint);
    for (const opening of entry.openings ?? []) this.openings.add(opening);
    if (entry.pins) this.pins = new Set(entry.pins);
    this.lastHandle = Math.max(this.lastHandle, entry.lastHandle ?? 0);
    this.orders = entry.orders ?? this.orders;
    this.manual = entry.manual ?? this.manual;
    this.request = entry.request ?? this.request;
    this.totals = entry.totals ?? this.totals;
  }

  toEntry(): Entry {
    const { lastHandle, orders, manual, request, totals } = this;
    return {
      calls: [...this.calls.values()],
      edits: [...this.edits],
      withoutReasoning: [...this.withoutReasoning],
      openings: [...this.openings],
      pins: [...this.pins],
      lastHandle,
      orders,
      manual,
      request,
      totals,
    };
  }
}
