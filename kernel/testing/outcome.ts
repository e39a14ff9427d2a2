import type { Proposal, Shown, Snapshot, Strategy } from "../strategy-api.ts";

export interface TestSettings<Options> extends Partial<
  Pick<Snapshot, "rewriteFactor" | "excessTokens" | "objective" | "limit">
> {
  /** As a user would write them. The schema checks them and fills in defaults. */
  readonly options?: Partial<Options>;
  /** With `none`, a due edit applies in the request that proposes it. `pause()` gives a cold cache. */
  readonly cache?: "warm" | "none";
  /** Strategies that run in the same session, before this one, with their default options. */
  readonly alongside?: readonly Strategy<never>[];
}

/** The conversation's last request. */
export interface Outcome {
  /** In the order of the conversation. */
  readonly calls: readonly CallOutcome[];
  /** The `text` of each call. */
  readonly texts: readonly string[];
  /** The `state` of each call. */
  readonly states: readonly CallOutcome["state"][];
  /** The messages that stand for folded steps, exactly as the model sees them. */
  readonly notes: readonly string[];
  /** What the strategy proposed, whether or not it was applied. */
  readonly proposals: readonly Proposal[];
  /** Why the kernel refused proposals, in this request or an earlier one: `protected tool`, for example. */
  readonly refusals: readonly string[];
}

export interface CallOutcome {
  /** The id that proposals use. */
  readonly id: string;
  readonly state: Shown["state"] | "folded";
  /** The result exactly as the model sees it, with the kernel's markers. Empty if it is folded. */
  readonly text: string;
  /** The arguments that the model sees. */
  readonly input: Readonly<Record<string, unknown>>;
  readonly attachments: readonly string[];
}
