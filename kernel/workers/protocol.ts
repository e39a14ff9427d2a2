/** What crosses between the host thread and a worker: addresses and plain data, never a function. */
import type { Message } from "../conversation/conversation.ts";
import type { Match } from "../steering/find-matches.ts";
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

/** Each page is a list of `Measured` as JSON, so that the host thread can take them in a few at a time. */
export type StrategyOutcome = { readonly pages: readonly string[] } | { readonly failure: string };

/** A proposal that is well formed, with the tokens that it saves against the original. */
export interface Measured<Kind extends Proposal = Proposal> {
  readonly strategy: string;
  readonly proposal: Kind;
  /** For a `shorten`, by its trims alone. */
  readonly saved: number;
  readonly savedByGap?: readonly number[];
}
