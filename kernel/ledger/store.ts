/** Where sessions are stored. `FileStore` is the data folder; the tester and replay keep nothing. */
import type { Call } from "../conversation/conversation.ts";
import type { Totals } from "../planning/accounts.ts";
import type { Entry } from "./records.ts";

export interface Store {
  session(id: string): StoredSession;
  /** The sessions whose history began with this call, the most recently active first. Never rejects. */
  relatives(opening: string): AsyncIterable<Relative> | Iterable<Relative>;
  /** The totals of every session. Never rejects. */
  allTotals(): Promise<Totals[]>;
  /** Writes what is unwritten. Never rejects. */
  flush(): Promise<void>;
}

/** Its methods throw when the disk refuses. */
export interface StoredSession {
  readonly journal: LedgerJournal;
  readonly originals: OriginalsStore;
  /** Lets forks find this session by its first call. */
  addOpening(fingerprint: string, handle: number): void;
  saveTotals(totals: Totals): void;
  /** Deletes all but the totals. */
  forget(openings: Iterable<string>): Promise<void>;
}

export interface Relative {
  readonly entries: readonly Entry[];
  /** The handle that the opening call has there. */
  readonly handle: number;
  readonly originals: OriginalsStore;
}

export interface LedgerJournal {
  /** For messages. */
  readonly file: string;
  /** Positive after another process has written; negative after the file was cut or deleted. */
  growth(): number;
  read(): Promise<Reading>;
  append(entry: Entry): void;
  replace(entries: readonly Entry[]): void;
}

export interface Reading {
  /** Those before the first flaw, in today's format. */
  readonly entries: readonly Entry[];
  /** `torn`: the last write did not finish, so its request never went out. `older`: it has been migrated. */
  readonly flaw?: "torn" | "damaged" | "older";
}

/** A call under its fingerprint, or a message's words under their id. */
export interface Original {
  readonly key: string;
  readonly call: Call;
}

export interface OriginalsStore {
  readonly file: string;
  /** True once after the file was cut or deleted. */
  wasLost(): boolean;
  keep(originals: readonly Original[]): Promise<void>;
  find(key: string): Promise<Call | undefined>;
}

const nothing = (): undefined => undefined;
const later = (): Promise<undefined> => Promise.resolve(undefined);

/** A session's decisions last as long as it is in memory. */
export const NO_STORE: Store = {
  session: () => ({
    journal: {
      file: "",
      growth: () => 0,
      read: () => Promise.resolve({ entries: [] }),
      append: nothing,
      replace: nothing,
    },
    originals: { file: "", wasLost: () => false, keep: later, find: later },
    addOpening: nothing,
    saveTotals: nothing,
    forget: later,
  }),
  relatives: () => [],
  allTotals: () => Promise.resolve([]),
  flush: later,
};
