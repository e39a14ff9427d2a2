/** Builders and a tester for strategies, published as `dcp-kernel/testing`. They need no test runner. */
export * from "./builders.ts";
export { StrategyFault } from "./fault.ts";
export type * from "./outcome.ts";
export { testStrategy } from "./test-strategy.ts";
