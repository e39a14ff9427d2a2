// An install from git has no compiled types. So this reaches only sources that any tsconfig accepts.
import type { Strategy } from "../kernel/strategy-api.js";
import type { Step } from "../kernel/testing/builders.js";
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
