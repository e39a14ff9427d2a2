/** The public strategy API, published as `dcp-kernel/strategy`. It holds types and nothing else. */

/** The default export of a strategy module. */
export interface Strategy<Options = Record<string, unknown>> {
  /** The version of this API that the strategy needs. Version 2 added `steps`, `fold` and `condense`. */
  readonly apiVersion: 1 | 2;
  /** Its key under `strategies` in the config, and its name in statistics. */
  readonly name: string;
  readonly description: string;
  /** A JSON Schema of type `object`. Defaults are filled in; `enabled` and `protectedTools` are implied. */
  readonly optionsSchema: JsonSchema;
  /** False for a strategy that users must switch on. */
  readonly enabledByDefault?: boolean;
  /** Another strategy's name: while the user has that one off, this one is off by default too. */
  readonly follows?: string;
  /** Spares the requests that are none of these the time of `propose`. By default it runs before every request, which a strategy that proposes `keep` needs. */
  readonly runsAt?: readonly Occasion[];
  /**
   * Runs in a worker before a request, and returns everything that the strategy wants now: a
   * proposal that is not repeated is withdrawn. It must be pure and synchronous. If it throws, starts a
   * timer, overruns its time or returns anything malformed, it contributes nothing to that request.
   */
  propose(snapshot: Snapshot, options: Options): readonly Proposal[];
}

/**
 * `firstSend`: the request has a fresh, unprotected result of 40 tokens or more. `review`: the planner looks at all
 * that could go, which it does in every request unless the cache is warm and nothing presses.
 */
export type Occasion = "firstSend" | "review";

export type JsonSchema = Readonly<Record<string, unknown>>;

/** The history as the next request would send it. It is read-only. */
export interface Snapshot {
  /** Oldest first, without those that are folded. A call keeps its identity between requests, so it can key a `WeakMap`. */
  readonly calls: readonly ToolCall[];
  /** The user's and the assistant's own words, oldest first. */
  readonly messages: readonly Utterance[];
  /** All that is sent and the latest of what is folded, oldest first. Empty where the host cannot fold. */
  readonly steps: readonly HistoryStep[];
  /** The size of the request. */
  readonly tokens: number;
  /** The lowest limit on that size; `Infinity` if none is known. */
  readonly limit: number;
  /** `cold`: edits cost nothing in this request. `none`: the provider has no cache. */
  readonly cache: "warm" | "cold" | "none";
  /** Writing a token to the cache again costs as much as reading it this many times. 0 without a cache. */
  readonly rewriteFactor: number;
  /** False in a request that is no `review`, where looking for old text is not worth its time. */
  readonly isReview: boolean;
  /** Tokens that should go because a limit is near; otherwise 0. */
  readonly excessTokens: number;
  /** `context`: the user wants the smallest context, whatever the cache costs. */
  readonly objective: "cost" | "context";
  /**
   * Ids of the calls whose results the user or the model has asked to remove. They go in any case, and a
   * `remove` of one says what stays of it, in manual mode too.
   */
  readonly ordered: readonly string[];
}

export interface Utterance {
  readonly role: "user" | "assistant";
  readonly text: string;
  /** Model steps since. */
  readonly age: number;
}

/** A user's message, or one answer of the model with its calls. It keeps its identity between requests. */
export interface HistoryStep {
  readonly id: string;
  readonly role: "user" | "assistant";
  readonly texts: readonly string[];
  readonly calls: readonly ToolCall[];
  /** Its size as it is sent, or was before it was folded. */
  readonly tokens: number;
  /** Model steps, and user messages, since. */
  readonly age: number;
  readonly userTurns: number;
  readonly isFolded: boolean;
}

export interface ToolCall {
  readonly id: string;
  /** The number by which the model recalls it. */
  readonly handle: number;
  /** The host's name for the tool. Prefer `facts.kind`, which is the same on every host. */
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  readonly facts: Facts;
  /** `error`: the tool threw or was interrupted. A command that exits non-zero has `completed`. */
  readonly status: "completed" | "error";
  /** The original output or error, whatever has been pruned since. */
  readonly text: string;
  /** `text` split at line feeds. Every `LineRange` counts in this list. */
  readonly lines: readonly string[];
  /** A digest of each attached image or document. */
  readonly attachments: readonly string[];
  /** Size of the original result, attachments included. */
  readonly tokens: number;
  readonly inputTokens: number;
  /** Model steps since the call: 0 for the calls of the latest step. */
  readonly age: number;
  /** User messages since the call. */
  readonly userTurns: number;
  /** True while the result has never been sent. Only then can it be shortened. */
  readonly fresh: boolean;
  readonly shown: Shown;
}

/** What the model sees of a call. A new object replaces it whenever that changes. */
export interface Shown {
  readonly state: "whole" | "shortened" | "removed";
  /** Size of the result as it is sent. */
  readonly tokens: number;
  /** The lines that the model cannot see in this result. */
  readonly hidden: readonly LineRange[];
  /** Ids of the calls that this result points to. */
  readonly pointsTo: readonly string[];
  readonly omittedArguments: readonly string[];
}

/** What a call did, in terms that are the same on every host. Paths are absolute and use `/`. */
export interface Facts {
  /** A `read` or a `search` is safe to repeat. `recall` is a pruned result that the model asked to see again. */
  readonly kind: "read" | "search" | "command" | "write" | "edit" | "fetch" | "recall" | "other";
  /** One short line for people, such as `read src/a.ts:1-80`. */
  readonly label: string;
  /** The tool threw, was interrupted, or ran a command that exited non-zero. */
  readonly failed: boolean;
  /** Files whose text is in the result, whether a tool or a shell command read them. */
  readonly reads: readonly FileRead[];
  /** Files that the call may have changed, as far as it names them. A command may name a folder or a glob. */
  readonly changes: readonly string[];
  /** Every file that the call names: those above, and those it searched or failed to read. */
  readonly paths: readonly string[];
  /** Globs for other files that a command may have shown. Most name no file; they serve to protect. */
  readonly possiblePaths?: readonly string[];
  /** The shell command line. */
  readonly command?: string;
  /** The lines of the result that are a file's text, each behind `12: `, `12→` or `12` and a tab. */
  readonly numberedLines?: LineRange;
  /** Where the host numbers nothing: the lines of the result that are the `span` of its only read. */
  readonly plainLines?: LineRange;
  /** The lines that the host or a plugin added to the result, such as project rules. They are never pruned. */
  readonly instructions?: LineRange;
  /** The arguments that carry file text, such as the content of a write. */
  readonly textArguments: readonly string[];
  /** The new text that a write or an edit put into each file. */
  readonly written: readonly WrittenText[];
  /** Existing lines of a file that an edit quotes. */
  readonly quotes: readonly string[];
  /** What a successful edit did, in order. A changed file that has none here changed in an unknown way. */
  readonly replacements?: readonly Replacement[];
  /** The tools that the call used in turn, as a tool that runs code may. */
  readonly innerTools?: readonly string[];
}

/** Text of a file, and what an edit put in its place. It need not be whole lines. */
export interface Replacement {
  readonly path: string;
  readonly before: string;
  readonly after: string;
  /** True when every occurrence was replaced. */
  readonly everywhere?: boolean;
}

export interface WrittenText {
  readonly path: string;
  /** The top-level argument in which the model can read it. */
  readonly argument: string;
  /** Without the syntax of a patch. */
  readonly text: string;
}

export interface FileRead {
  readonly path: string;
  /** The first and last line of the file that the result shows, counted from 1, where known. */
  readonly span?: { readonly first: number; readonly last: number };
  /** True when the result shows all of the file, uncut. */
  readonly whole: boolean;
}

/** `lines.slice(start, end)`. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

export type Proposal = Shorten | Condense | Remove | OmitArguments | Keep | FoldSteps;

interface ProposalBase {
  /** The `id` of a call in the snapshot. */
  readonly call: string;
  /** A few words, which the user reads, such as `run again later`. */
  readonly reason: string;
}

/** Shortens a fresh result. That costs no cache, so it applies at once. */
export interface Shorten extends ProposalBase {
  readonly action: "shorten";
  readonly gaps?: readonly Gap[];
  readonly trims?: readonly Trim[];
}

/** Lines that give way to one marker line. */
export interface Gap extends LineRange {
  /** What the marker tells the model, such as `40 passing tests`. */
  readonly note: string;
  /** Where the model can still read these lines. If they go from there, they come back here. */
  readonly sameAs?: Place;
}

/** Lines of an earlier call's result, or one of its arguments. */
export type Place =
  ({ readonly call: string } & LineRange) | { readonly call: string; readonly argument: string };

/**
 * One line without its terminal noise. `text` is the line without escape codes. It may also lack white
 * space at the end and what precedes a carriage return, but nothing else.
 */
export interface Trim {
  readonly line: number;
  readonly text: string;
}

/**
 * Puts the strategy's own words in the place of a fresh result, at once. The model never sees the original
 * unless it recalls it, so no built-in strategy does this.
 */
export interface Condense extends ProposalBase {
  readonly action: "condense";
  readonly summary: string;
  /** Lines that stay, verbatim. */
  readonly keep?: readonly LineRange[];
}

interface PruneBase extends ProposalBase {
  /** The later call that makes this one needless. If the user undoes it, this edit is undone too. */
  readonly supersededBy?: string;
  /**
   * For how many steps this edit has been due; 0 by default. A negative number says that it is not due
   * yet: it may join a rewrite that happens anyway, but never causes one.
   */
  readonly overdue?: number;
}

/** Replaces a result that was sent before with a marker, at the next moment when that pays. */
export interface Remove extends PruneBase {
  readonly action: "remove";
  /** Lines that stay, verbatim. */
  readonly keep?: readonly LineRange[];
  /** Stands in for the rest: an outline, for example. */
  readonly summary?: string;
}

/**
 * Leaves out top-level arguments of an old call, at the next moment when that pays. Writes and edits
 * are protected, unless the call failed or `supersededBy` is a complete read of the written file.
 */
export interface OmitArguments extends PruneBase {
  readonly action: "omitArguments";
  readonly names: readonly string[];
}

/**
 * Takes a run of steps out of the request, at the next moment when that pays. The kernel leaves in the user's
 * words, the answers that ended turns and every step with a protected call, and marks each gap.
 */
export interface FoldSteps extends Pick<PruneBase, "reason" | "overdue"> {
  readonly action: "fold";
  /** The ids of its first and last step. An earlier fold must lie outside the run, or wholly in it and is then replaced. */
  readonly first: string;
  readonly last: string;
  /** What stands for the run. It must rest on no later step, which the user may undo. A full window cuts it from the end. */
  readonly digest: readonly DigestSection[];
}

export interface DigestSection {
  /** One line in the strategy's own words. */
  readonly title: string;
  /** The kernel quotes each line, so it may hold any tool's text. */
  readonly text: string;
}

/** Shields a call from every strategy in this request. The user and the model can still prune it. */
export interface Keep extends ProposalBase {
  readonly action: "keep";
}
