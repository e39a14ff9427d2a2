// Written by `npm run entries`. Change the sources instead.
import type { Facts } from "../kernel/strategy-api.js";

export type * from "../kernel/strategy-api.js";

/** Cheap: no file is read and no worker starts before the first request. */
export declare function createKernel(options: KernelOptions): Kernel;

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

/** The module URLs of the strategies that ship with dcp-kernel. */
export declare const BUILT_IN_STRATEGIES: readonly string[];

export declare class ConfigSource {
  private readonly state;
  /** Follows the `dcp.jsonc` files of `directory` and of the user, where OpenCode keeps them, with `file` on top. */
  constructor(options: { directory: string; env?: Record<string, string | undefined>; file?: string });
  /** Holds these settings, which have the keys of `dcp.jsonc`, and reads no file. */
  static of(values: unknown): ConfigSource;
}

/** Serves every session of one project folder. */
export interface Kernel {
  /** Decides how a request goes out, and records that it does. Never rejects. */
  prepare(conversation: Conversation): Promise<Outgoing>;
  readonly recall: Recall;
  /** The decisions already made, for a request outside the chat, such as a compaction's. Never rejects. */
  project(conversation: Conversation): Promise<Outgoing>;
  /** Deletes what is stored for a session that the host has deleted. Never rejects. */
  forget(sessionId: string): Promise<void>;
  /** Writes what is unwritten, and ends the workers if no other kernel uses them. */
  dispose(): Promise<void>;
}

/** For the model's `recall` tool. */
export interface Recall {
  /** One page of the result, followed by the arguments that the model cannot see. Rejects in words for the model. */
  read(sessionId: string, query: RecallQuery, cap: OutputCap): Promise<Recalled>;
}

/**
 * The neutral model: what a host tells the kernel about one request. It holds only what the provider
 * would receive, in the order of the request, before any of our edits.
 */
export interface Conversation {
  readonly sessionId: string;
  /** The model that this request goes to. */
  readonly model: Model;
  readonly messages: readonly Message[];
  readonly isSubAgent?: boolean;
  /** When the host last sent the previous request again to keep it in the cache, in epoch milliseconds. */
  readonly warmedAt?: number | undefined;
  /** True when this agent is denied the `recall` tool, so that no marker offers it. */
  readonly lacksRecall?: boolean;
  /** Those of our tools for pruning that this agent has. A nudge names no other, and without any there is none. */
  readonly pruningTools?: readonly ("discard" | "extract")[];
}

export interface Message {
  /** Unique in the session and the same in every request. */
  readonly id: string;
  readonly role: "user" | "assistant";
  /** Epoch milliseconds. For an assistant message, when its request began. */
  readonly time: number;
  readonly texts: readonly string[];
  /** One entry per reasoning block, empty where the provider hides the text. */
  readonly reasoning: readonly string[];
  /** Number of images and documents. */
  readonly attachments: number;
  readonly calls: readonly Call[];
  /** The model that wrote an assistant message. */
  readonly model?: ModelName | undefined;
  /** What the provider reported for the request that an assistant message answers. */
  readonly usage?: Usage | undefined;
  /** True for a user message that the host wrote, such as its "continue" after a compaction. */
  readonly isAutomatic?: boolean | undefined;
  /** True for the summary that a compaction left. */
  readonly isSummary?: boolean | undefined;
}

/** A tool call together with its result. */
export interface Call {
  /** The provider's id, which may repeat. It helps to recognise a call in a fork and is never a key. */
  readonly providerId: string;
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  /** The output or error text, as the model would get it. */
  readonly result: string;
  /** `error`: the tool threw or was interrupted. A command that exits non-zero has `completed`. */
  readonly status: "completed" | "error";
  readonly exitCode?: number | undefined;
  /** The data or URL of each image or document in the result. */
  readonly attachments: readonly string[];
  /** True when the host could not carry an edit of this result, as for a tool that the provider ran. */
  readonly isFixed?: boolean | undefined;
  /** The calls that this one made in turn, as a tool that runs code may. */
  readonly innerCalls?: readonly Pick<Call, "tool" | "input">[] | undefined;
}

export interface Usage {
  /** Input that was neither read from nor written to the cache. */
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** Reasoning included. */
  readonly output: number;
}

export interface ModelName {
  readonly providerId: string;
  readonly modelId: string;
  /** The id that the provider is asked for, where `modelId` is the user's own name for it. */
  readonly servedAs?: string | undefined;
}

export interface Model extends ModelName {
  /** Absent when the host does not know them. */
  readonly prices?: Prices | undefined;
  /** Prices for a whole request whose input is larger than `above` tokens. */
  readonly tiers?:
    | readonly {
        readonly above: number;
        readonly prices: Prices;
      }[]
    | undefined;
  /** The most input tokens that a request may hold. */
  readonly inputLimit?: number | undefined;
  /** The size at which the host compacts. Absent when it never does so by itself. */
  readonly compactsAt?: number | undefined;
  /** Where the host asks the provider for another lifetime than its usual one. */
  readonly cacheLifetimeMs?: number | undefined;
  /** True when an edit of what was sent costs more than the cache, so that results are only ever shortened. */
  readonly isAppendOnly?: boolean | undefined;
}

/** Dollars per million tokens. Zero where the host lists no price. */
export interface Prices {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

/** What the host must change in its outgoing request, keyed by the objects that it passed in. */
export interface Outgoing {
  readonly rewrites: ReadonlyMap<Call, Rewrite>;
  /** Messages that must go out without their reasoning blocks. */
  readonly withoutReasoning: ReadonlySet<Message>;
  /** Messages to leave out, with their calls and results. Empty unless the host has `canFold`. */
  readonly folded: Pick<ReadonlySet<Message>, "has" | "size">;
  /** The text of a user message to add after a message and its results, or in their place if it is folded. */
  readonly notes: ReadonlyMap<Message, string>;
}

export interface Rewrite {
  /** Replaces the output or error text. The call's status stays. */
  readonly result: string;
  readonly dropAttachments: boolean;
  /** Names of top-level arguments to leave out. */
  readonly omitArguments: readonly string[];
}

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

interface RecallQuery {
  /** Without one, `pattern` is sought in the whole session. */
  readonly id?: string | number | undefined;
  readonly lines?: string | undefined;
  /** A regular expression. Case is ignored. */
  readonly pattern?: string | undefined;
}

/** The most that the host lets a tool return. */
interface OutputCap {
  readonly lines: number;
  readonly bytes: number;
}

interface Recalled {
  readonly text: string;
  readonly attachments: readonly string[];
}
