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
  readonly tiers?: readonly { readonly above: number; readonly prices: Prices }[] | undefined;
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
