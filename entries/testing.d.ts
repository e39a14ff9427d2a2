// Written by `npm run entries`. Change the sources instead.
import type { Strategy, LineRange, Facts, Snapshot, Proposal, Shown } from "../kernel/strategy-api.js";

/** A call of any tool. */
export declare function call(
  tool: string,
  input: TestCall["input"],
  result: string,
  details?: CallDetails,
): TestCall;

export declare function command(
  line: string,
  output: string,
  {
    exitCode,
    ...details
  }?: CallDetails & {
    readonly exitCode?: number;
  },
): TestCall;

/** Reads a file that holds `content`: all of it, or lines `first` to `last`, counted from 1. */
export declare function read(
  file: string,
  content: string,
  {
    first,
    last,
    ...details
  }?: CallDetails & {
    readonly first?: number;
    readonly last?: number;
  },
): TestCall;

export declare function search(pattern: string, output: string, details?: CallDetails): TestCall;

export declare function write(file: string, content: string, details?: CallDetails): TestCall;

export declare function edit(
  file: string,
  oldString: string,
  newString: string,
  details?: CallDetails,
): TestCall;

/** A strategy has broken one of the rules that every strategy must keep. */
export declare class StrategyFault extends Error {
  readonly name = "StrategyFault";
}

/**
 * Plays a conversation, with a request after each step that has calls and one at the end. Results are
 * shortened at their first send. Removals wait for a `pause()`, and those that are due go at the end.
 *
 * Rejects with a `StrategyFault` if the strategy is malformed, throws, changes its input, is not
 * deterministic, returns something malformed or that cannot cross a thread, or makes a result larger.
 */
export declare function testStrategy<Options>(
  strategy: Strategy<Options>,
  conversation: readonly Step[],
  settings?: TestSettings<Options>,
): Promise<Outcome>;

export declare function user(text: string): Words;

/** A model step without a call. */
export declare function say(text: string): Words;

/** Model steps in which nothing happens, so that the calls before them grow older. */
export declare function idle(steps: number): Words;

/** The cache expires here, so the next request applies every waiting proposal. */
export declare function pause(): Pause;

/** The call, with a result that someone else has already removed. */
export declare function removed(original: TestCall): TestCall;

/** The call, with lines that someone else has already left out. */
export declare function shortened(original: TestCall, ...hidden: LineRange[]): TestCall;

/** Text of `count` different lines, large enough to be worth pruning from about ten on. */
export declare function lines(count: number, topic?: string): string;

/** Relative paths in a test conversation start here. */
export declare const PROJECT = "/project";

/** A tool call with its result. */
export interface TestCall extends Pick<Call, "tool" | "input" | "result" | "status" | "attachments"> {
  readonly facts: Facts;
  /** What happened to the result before the strategy first saw it: all of it went, or some lines. */
  readonly pruned?: "removed" | readonly LineRange[];
}

export interface Words {
  readonly role: "user" | "assistant";
  readonly texts: readonly string[];
}

export interface Pause {
  readonly isPause: true;
}

/** A call is one model step, and so is a list of calls, which the model made in parallel. */
export type Step = TestCall | readonly TestCall[] | Words | Pause;

export interface CallDetails {
  /** The tool threw, and this is its message. It takes the place of the result. */
  readonly error?: string;
  /** The data of each image or document in the result. */
  readonly attachments?: readonly string[];
  /** Laid over the facts that a host would give. */
  readonly facts?: Partial<Facts>;
}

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

/** A tool call together with its result. */
interface Call {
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

export {};
