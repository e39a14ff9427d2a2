/** Builders and a tester for strategies, published as `dcp-kernel/testing`. They need no test runner. */
export {
  call,
  command,
  edit,
  idle,
  lines,
  pause,
  read,
  removed,
  say,
  search,
  shortened,
  user,
  write,
} from "./builders.ts";
export type { CallDetails, Step, TestCall } from "./builders.ts";
export { StrategyFault } from "./fault.ts";
export type * from "./outcome.ts";
export { testStrategy } from "./test-strategy.ts";
