/** What crosses between the host thread and a worker: addresses and plain data, never a function. */
import type { Call, Message } from "../conversation/conversation.ts";
import type { FoldSteps, Proposal, Shown, Snapshot, Strategy, ToolCall } from "../strategy-api.ts";

/** Each task's input and output. A worker answers `"lost"` when it does not hold the session's history. */
export interface Tasks {
  load: { input: LoadTask; output: LoadedStrategy | { readonly problem: string } };
  count: { input: readonly string[]; output: number[] };
  mirror: { input: MirrorTask; output: "done" | "lost" };
  propose: { input: ProposeTask; output: StrategyOutcome[] | "lost" };
  search: { input: { readonly lines: readonly string[]; readonly pattern: string }; output: Match[] };
  searchSession: {
    /** `file` holds the originals of the texts that are given by key. */
    input: { readonly texts: readonly SearchedText[]; readonly file: string; readonly pattern: string };
    output: Found[];
  };
}

/** `id` is what the model can recall it by: a call's handle, or the id of a message's words. */
export type SearchedText = { readonly id: number | string } & (
  { readonly key: string } | { readonly call: Pick<Call, "tool" | "input" | "result"> }
);

/** The first lines of a text that match, and how many more do. */
export interface Found extends Pick<SearchedText, "id"> {
  readonly tool: string;
  readonly lines: readonly string[];
  readonly more: number;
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
  readonly runsAt: Strategy["runsAt"];
  /** With defaults filled in. */
  readonly options: Record<string, unknown>;
  readonly optionProblems: readonly { readonly path: readonly string[]; readonly message: string }[];
}

/** Keeps the first `keep` messages of the worker's copy, and appends the rest. */
export interface MirrorTask {
  /** With `revision`, it names one state of one session's history. A worker that holds another must ask again. */
  readonly id: string;
  readonly revision: number;
  readonly keep: number;
  readonly append: readonly MirroredMessage[];
}

export interface MirroredMessage extends Pick<Message, "id" | "role" | "texts"> {
  /** How many of each the history has up to here. The worker may lack some of the old messages. */
  readonly steps: number;
  readonly userTurns: number;
  readonly calls: readonly MirroredCall[];
  /** Of its texts and its reasoning. */
  readonly wordTokens: number;
}

export interface MirroredCall extends Pick<
  ToolCall,
  "id" | "handle" | "tool" | "status" | "text" | "facts" | "attachments" | "tokens" | "inputTokens"
> {
  /** As JSON, since a host's object need not survive a copy. */
  readonly input: string;
}

export type Moment = Pick<
  Snapshot,
  "cache" | "rewriteFactor" | "excessTokens" | "objective" | "tokens" | "limit" | "ordered" | "isReview"
>;

export interface RunnableStrategy {
  readonly name: string;
  readonly address: string;
  readonly options: Record<string, unknown>;
}

/** It brings the last of the new messages along, which spares most requests a task. */
export interface ProposeTask extends MirrorTask {
  readonly strategies: readonly RunnableStrategy[];
  readonly moment: Moment;
  readonly fresh: readonly string[];
  /** The messages that have been folded or have come back since the last task. */
  readonly folded: readonly (readonly [id: string, isFolded: boolean])[];
  readonly canFold: boolean;
  /** The calls that look different since the last task. */
  readonly shown: readonly (readonly [id: string, shown: Shown])[];
}

export type StrategyOutcome = { readonly proposals: readonly Measured[] } | { readonly failure: string };

export type CallProposal = Exclude<Proposal, FoldSteps>;

/** A proposal that is well formed, with the tokens that it saves against the original. */
export interface Measured<Kind extends Proposal = Proposal> {
  readonly strategy: string;
  readonly proposal: Kind;
  /** For a `shorten`, by its trims alone. */
  readonly saved: number;
  readonly savedByGap?: readonly number[];
}
