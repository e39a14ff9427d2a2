import { load } from "./load.js";

export const {
  call,
  command,
  edit,
  idle,
  lines,
  pause,
  PROJECT,
  read,
  removed,
  say,
  search,
  shortened,
  StrategyFault,
  testStrategy,
  user,
  write,
} = await load("host-shared/testing");
