// Written by `npm run entries`. Change the sources instead.
import { load } from "./load.js";

export const {
  DEFAULT_STRATEGIES,
  deduplication,
  fold,
  overlap,
  purgeErrors,
  stale,
  supersedeWrites,
  superseded,
  terminalNoise,
} = await load("strategies/published");
