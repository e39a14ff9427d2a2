// Written by `npm run entries`. Change the sources instead.
import { load } from "./load.js";

export const {
  PROJECT,
  StrategyFault,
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
  testStrategy,
  user,
  write,
} = await load("host-shared/testing");
