/** The stored format. A change that an older ledger does not fit needs a new version and a migration. */
import type { Edit } from "../edits/edit.ts";
import type { Totals } from "../planning/accounts.ts";
import type { Calibration } from "../planning/calibration.ts";

export const FORMAT_VERSION = 1;

/** One transaction. A ledger is the sum of its entries, in order. */
export interface Entry {
  readonly calls?: readonly Registration[];
  /** No handle up to this one may be given out, since a fork's parent has used them. */
  readonly lastHandle?: number;
  /** By call key. `null` takes an edit away. */
  readonly edits?: readonly (readonly [key: string, edit: Edit | null])[];
  /** Messages whose reasoning is gone for good. The fingerprint finds them again in a fork. */
  readonly withoutReasoning?: readonly (readonly [messageId: string, fingerprint: string])[];
  /** Fingerprints under which forks can find this ledger. */
  readonly openings?: readonly string[];
  /** Each of the following replaces its earlier value. */
  readonly orders?: readonly Order[];
  readonly pins?: readonly number[];
  readonly manual?: boolean | undefined;
  readonly request?: RequestRecord | undefined;
  readonly totals?: Totals;
}

export type Registration = readonly [key: string, handle: number, fingerprint: string];

/** The model's or the user's wish to remove a result, until it is carried out. */
export interface Order {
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
  /** A fingerprint of our system text and tool definitions. */
  readonly prompt: string;
  /** Every call up to this handle has been sent. */
  readonly sentThrough: number;
  /** The last handle given out at the latest nudge. */
  readonly nudgedAt: number;
  /** By our own count. Absent when the request went out before it was measured. */
  readonly countedTokens?: number | undefined;
  /** True when the cache should have served most of it. */
  readonly expectedHit: boolean;
  readonly calibration: Calibration;
}
