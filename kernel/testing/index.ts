/** The tester for strategies. It needs no test runner. */
export * from "./builders.ts";
export { StrategyFault } from "./examine.ts";
export type * from "./outcome.ts";
export { testStrategy } from "./test-strategy.ts";
