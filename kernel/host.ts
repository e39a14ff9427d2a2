import type { ConfigSource } from "./config/config-source.ts";
import type { Call } from "./conversation/conversation.ts";
import type { Facts } from "./strategy-api.ts";

/** What the kernel needs from the agent that embeds it. */
export interface Host {
  /** Called once per call, on the host thread, so it must be quick. */
  describe(call: Call): Facts;
  /** Groups of tool names that mean the same tool. Protecting one name protects its group. */
  readonly equivalentTools?: readonly (readonly string[])[];
  /**
   * A call from the session's stored history, also from before a compaction. A host that cannot look
   * that far back leaves this out, and the kernel keeps a copy of whatever it prunes.
   */
  findCall?(sessionId: string, messageId: string, position: number): Promise<Call | undefined>;
  /** True if the host applies `folded` and `notes` to its requests. Otherwise nothing is folded. */
  readonly canFold?: boolean;
  /** Must not wait for the user. A throw is logged and otherwise ignored. */
  notify?(notice: Notice): void;
}

export interface KernelOptions {
  readonly host: Host;
  /** The project folder. Relative file patterns start here. */
  readonly directory: string;
  readonly config: ConfigSource;
  /** Module URLs of the strategies that need no discovery. */
  readonly strategies: readonly string[];
  /** Holds ledgers, statistics and the log. Default: `dcp-kernel` in the XDG data directory. */
  readonly dataDirectory?: string | undefined;
  /** The system text and tool definitions that the host adds for us. They count against the savings. */
  readonly prompt?: string | undefined;
  /** The time in epoch milliseconds. A replay passes the recording's. */
  readonly now?: (() => number) | undefined;
}

export type Notice = ProblemNotice | PruneNotice;

/** Sent once per cause. */
export interface ProblemNotice {
  readonly kind: "problem";
  readonly sessionId?: string | undefined;
  readonly message: string;
}

/** Sent once per request that applies new edits. */
export interface PruneNotice {
  readonly kind: "prune";
  readonly sessionId: string;
  /** Old calls that went in this request's batch, and why the batch was applied now. */
  readonly pruned: readonly PrunedCall[];
  readonly reason: string;
  /** Fresh results that were shortened at their first send. */
  readonly shortened: readonly PrunedCall[];
  readonly folds: readonly FoldedSteps[];
}

export interface FoldedSteps {
  readonly steps: number;
  /** Prompts and answers that no longer fitted. */
  readonly words: number;
  /** The calls in those steps. `lastHandle` is 0 if there are none. */
  readonly firstHandle: number;
  readonly lastHandle: number;
  /** Saved in each request, net of the digest. */
  readonly tokens: number;
  readonly by: string;
  readonly reason: string;
}

export interface PrunedCall {
  readonly handle: number;
  readonly label: string;
  /** Tokens saved in each request. */
  readonly tokens: number;
  /** A strategy's name, or `discard`, `extract` or `sweep`. */
  readonly by: string;
  readonly reason: string;
  /** The model's notes, where they took the result's place. */
  readonly notes?: string | undefined;
}
