// An install from git has no compiled types. So this reaches only sources that any tsconfig accepts.
import type { Strategy } from "../kernel/strategy-api.js";
import type { CallDetails, Step, TestCall } from "../kernel/testing/builders.js";
import type { Outcome, TestSettings } from "../kernel/testing/outcome.js";

export * from "../kernel/testing/builders.js";
export { StrategyFault } from "../kernel/testing/fault.js";
export type * from "../kernel/testing/outcome.js";

/** Plays a conversation and gives its last request. Rejects with a `StrategyFault` if a rule is broken. */
export function testStrategy<Options>(
  strategy: Strategy<Options>,
  conversation: readonly Step[],
  settings?: TestSettings<Options>,
): Promise<Outcome>;

/** A call of any tool. */
export function call(tool: string, input: TestCall["input"], result: string, details?: CallDetails): TestCall;
export function command(
  line: string,
  output: string,
  details?: CallDetails & { readonly exitCode?: number },
): TestCall;
/** Reads a file that holds `content`: all of it, or lines `first` to `last`, counted from 1. */
export function read(
  file: string,
  content: string,
  details?: CallDetails & { readonly first?: number; readonly last?: number },
): TestCall;
export function search(pattern: string, output: string, details?: CallDetails): TestCall;
export function write(file: string, content: string, details?: CallDetails): TestCall;
export function edit(file: string, oldString: string, newString: string, details?: CallDetails): TestCall;
