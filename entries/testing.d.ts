// An install from git has no compiled types. So this reaches only sources that any tsconfig accepts.
import type { Strategy } from "../src/kernel/strategy-api.js";
import type { Step } from "../src/testing/builders.js";
import type { Outcome, TestSettings } from "../src/testing/outcome.js";

export * from "../src/testing/builders.js";
export { StrategyFault } from "../src/testing/fault.js";
export type * from "../src/testing/outcome.js";

/** Plays a conversation and gives its last request. Rejects with a `StrategyFault` if a rule is broken. */
export function testStrategy<Options>(
  strategy: Strategy<Options>,
  conversation: readonly Step[],
  settings?: TestSettings<Options>,
): Promise<Outcome>;
