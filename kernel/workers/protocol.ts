/** What crosses between the host thread and a worker: addresses and plain data, never a function. */
import type { Message } from "../conversation/conversation.ts";
import type { Facts, Proposal, Shown, Snapshot, Strategy, ToolCall } from "../strategy-api.ts";

/** Each task's input and output. A worker answers `"lost"` when it does not hold the session's history. */
export interface Tasks {
  load: { input: LoadTask; output: LoadedStrategy | { readonly problem: string } };
  mirror: { input: MirrorTask; output: MessageTokens[] | "lost" };
  propose: { input: ProposeTask; output: StrategyOutcome[] | "lost" };
  search: { input: { readonly lines: readonly string[]; readonly pattern: string }; output: Match[] };
}

export type Task<Name extends keyof Tasks = keyof Tasks> = {
  [Each in Name]: {
    readonly name: Each;
    readonly input: Tasks[Each]["input"];
    /** One shared cell, where the worker says which strategy it is in: from 1 up, or from -1 down while it imports. */
    readonly progress: Int32Array;
  };
}[Name];

/** The first match in a line. Both count from 0. */
export interface Match {
  readonly line: number;
  readonly column: number;
}

export interface LoadTask {
  readonly address: string;
  /** The config's `strategies` section. */
  readonly sections: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
}

export interface LoadedStrategy extends Pick<Strategy, "name" | "description"> {
  readonly enabledByDefault: boolean;
  readonly follows: string | undefined;
  /** With defaults filled in. */
  readonly options: Record<string, unknown>;
  readonly optionProblems: readonly { readonly path: readonly string[]; readonly message: string }[];
}

/** Names one state of one session's history. A worker that holds another must ask again. */
export interface MirrorVersion {
  readonly id: string;
  readonly revision: number;
}

/** Keeps the first `keep` messages of the worker's copy, and appends the rest. */
export interface MirrorTask extends MirrorVersion {
  readonly keep: number;
  readonly append: readonly MirroredMessage[];
}

export interface MirroredMessage extends Pick<Message, "role" | "texts" | "reasoning" | "attachments"> {
  readonly calls: readonly MirroredCall[];
  /** Present if the message has been counted before. */
  readonly tokens?: MessageTokens | undefined;
}

export interface MirroredCall {
  readonly id: string;
  readonly tool: string;
  /** As JSON, which is what is counted. */
  readonly input: string;
  readonly status: ToolCall["status"];
  readonly text: string;
  readonly facts: Facts;
  readonly attachments: readonly string[];
}

export interface MessageTokens {
  readonly text: number;
  readonly reasoning: number;
  readonly calls: readonly { readonly input: number; readonly result: number }[];
}

export type Moment = Pick<Snapshot, "cache" | "rewriteFactor" | "excessTokens" | "objective">;

export interface RunnableStrategy {
  readonly name: string;
  readonly address: string;
  readonly options: Record<string, unknown>;
}

export interface ProposeTask extends MirrorVersion {
  readonly strategies: readonly RunnableStrategy[];
  readonly moment: Moment;
  readonly fresh: readonly string[];
  /** The calls that look different since the last task. */
  readonly shown: readonly (readonly [id: string, shown: Shown])[];
}

/** A list of `Measured` as JSON, which crosses a thread faster than the objects would. */
export type StrategyOutcome = { readonly json: string } | { readonly failure: string };

/** A proposal that is well formed, with the tokens that it saves against the original. */
export interface Measured<Kind extends Proposal = Proposal> {
  readonly strategy: string;
  readonly proposal: Kind;
  /** For a `shorten`, by its trims alone. */
  readonly saved: number;
  readonly savedByGap?: readonly number[];
}
