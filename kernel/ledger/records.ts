/**
 * The stored format. It imports no working type, so that a change to one fails to compile here instead of
 * changing what is stored. A change to these records needs a new version, a migration and a fixture.
 */

export const FORMAT_VERSION = 2;

/** One transaction. A ledger is the sum of its entries, in order. */
export interface Entry {
  /** The session goes on in another branch of its history. It is alone in its entry. */
  readonly move?: Move;
  readonly calls?: readonly (readonly [key: string, handle: number, fingerprint: string])[];
  /** No handle up to this one may be given out, since a fork's parent has used them. */
  readonly lastHandle?: number;
  /** By call key. `null` takes an edit away. */
  readonly edits?: readonly (readonly [key: string, edit: EditRecord | null])[];
  /** Messages whose reasoning is gone for good. The fingerprint finds them again in a fork. */
  readonly withoutReasoning?: readonly (readonly [messageId: string, fingerprint: string])[];
  /** Fingerprints under which forks can find this ledger. */
  readonly openings?: readonly string[];
  /** Oldest first. A later fold replaces those that it covers, for as long as it fits the history. */
  readonly folds?: readonly FoldRecord[];
  /** Messages that the host has replaced with a summary, with the time of the next one. `null` once undone. */
  readonly compacted?: readonly (readonly [
    messageId: string,
    { readonly isTyped: boolean; readonly endedAt: number } | null,
  ])[];
  /** The last of their calls to change each file. */
  readonly compactedChanges?: readonly (readonly [path: string, handle: number])[];
  /** Each of the following replaces its earlier value. */
  readonly earlierWords?: string;
  readonly orders?: readonly OrderRecord[];
  readonly pins?: readonly number[];
  /** Paths and globs, as the user typed them. */
  readonly pinnedFiles?: readonly string[];
  readonly manual?: boolean | undefined;
  readonly request?: RequestRecord | undefined;
  readonly totals?: TotalsRecord;
  readonly branches?: BranchesRecord;
}

/** Branch `to` gets the state of `from`. A new branch has a `start`: the last message that it shares. */
export interface Move {
  readonly to: number;
  readonly from: number;
  readonly start?: string;
}

/** What each branch has for itself. Handles, pins, manual mode and totals are the session's. */
export type BranchState = Pick<Entry, "request"> &
  Required<
    Pick<
      Entry,
      "edits" | "withoutReasoning" | "folds" | "compacted" | "compactedChanges" | "earlierWords" | "orders"
    >
  >;

/** The sum of all moves, for a ledger that is written anew. */
export interface BranchesRecord extends Numbers<"current" | "newest"> {
  readonly start: string | undefined;
  readonly sentOn: readonly (readonly [messageId: string, branch: number])[];
  readonly left: readonly (readonly [branch: number, BranchState])[];
}

export interface EditRecord {
  readonly fingerprint: string;
  readonly trailer: string;
  readonly nudge?: string | undefined;
  readonly scale?: number | undefined;
  readonly changes: readonly {
    readonly kind: "trim" | "gap" | "removal" | "omission";
    readonly by: string;
    readonly reason: string;
    readonly saved: number;
    readonly splices: readonly (Range & { readonly text?: string })[];
    readonly omitted?: readonly string[];
    readonly dropsAttachments?: boolean;
    readonly pointer?: Readonly<Record<"call" | "fingerprint", string>> &
      (Range | { readonly argument: string });
    readonly basis?: string | undefined;
  }[];
}

export interface FoldRecord {
  readonly serial: number;
  readonly by: string;
  readonly reason: string;
  readonly first: MessagePlace;
  readonly last: MessagePlace;
  readonly kept: readonly MessagePlace[];
  readonly notes: readonly (readonly [after: MessagePlace, text: string])[];
  readonly scale?: number | undefined;
}

/** The model's or the user's order to remove a result, until it is carried out. */
export interface OrderRecord {
  readonly handle: number;
  readonly by: "discard" | "extract" | "sweep";
  readonly reason: string;
  readonly summary?: string | undefined;
  /** The id of the message that gave the order. Undoing it undoes the order. */
  readonly basis?: string | undefined;
  /** Apply it in the next request that may legally carry it, whatever the cache costs. */
  readonly isUrgent: boolean;
}

/** What the next request needs to know of this one. */
export interface RequestRecord {
  readonly time: number;
  /** `provider/model`. */
  readonly model: string;
  readonly firstMessage: string;
  readonly lastMessage: string;
  readonly lastReply?: string | undefined;
  /** A fingerprint of our system text and tool definitions. */
  readonly prompt: string;
  /** Every call up to this handle has been sent. */
  readonly sentThrough: number;
  /** The last handle given out at the latest nudge. */
  readonly nudgedAt: number;
  /** By our own count. Absent when the request went out before it was measured. */
  readonly countedTokens?: number | undefined;
  /** The serials of the folds that it had. */
  readonly folds: readonly number[];
  /** The first message that the host would have sent after its own latest compaction, if it would have had one. */
  readonly baselineFrom?: string | undefined;
  /** True when the cache should have served most of it. */
  readonly expectedHit: boolean;
  readonly calibration: Numbers<"countedGrowth" | "reportedGrowth" | "misses"> & {
    readonly latest?: Numbers<"counted" | "reported">;
  };
}

export interface TotalsRecord extends Numbers<
  | "requests"
  | "prunes"
  | "prunedCalls"
  | "shortenedCalls"
  | "recalls"
  | "reportedTokens"
  | "reportedCached"
  | "folds"
  | "foldedSteps"
  | "compactionsAvoided"
  | "retainedTokens"
> {
  readonly actual: Bill;
  readonly baseline: Bill;
  readonly savedBy: Numbers<string>;
}

type Numbers<Name extends string> = Readonly<Record<Name, number>>;
type MessagePlace = readonly [messageId: string, index: number];
type Range = Numbers<"start" | "end">;
type Bill = Numbers<"tokens" | "cached" | "cost" | "dollars">;

/** By the version that it starts from, each step to the next. */
const MIGRATIONS: Readonly<Record<number, (older: Entry) => Entry>> = {
  1: ({ request, totals, ...rest }) => ({
    ...rest,
    request: request && { ...request, folds: [] },
    totals: totals && { ...totals, folds: 0, foldedSteps: 0, compactionsAvoided: 0, retainedTokens: 0 },
  }),
};

/** An entry of any earlier format, in today's. */
export function migrate(entry: Entry, version: number): Entry {
  return version === FORMAT_VERSION ? entry : migrate(MIGRATIONS[version]!(entry), version + 1);
}
