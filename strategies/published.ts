/** What `dcp-kernel/strategies` publishes. A host never imports this: its strategies load in the workers. */
import type { Strategy } from "../kernel/strategy-api.ts";
import deduplication from "./deduplication.ts";
import fold from "./fold.ts";
import overlap from "./overlap.ts";
import purgeErrors from "./purge-errors.ts";
import stale from "./stale.ts";
import supersedeWrites from "./supersede-writes.ts";
import superseded from "./superseded.ts";
import terminalNoise from "./terminal-noise.ts";

export { deduplication, fold, overlap, purgeErrors, stale, superseded, supersedeWrites, terminalNoise };

/** The built-in strategies that run unless a user switches them off, in the order in which they run. */
export const DEFAULT_STRATEGIES: readonly Strategy<never>[] = [
  deduplication,
  overlap,
  terminalNoise,
  purgeErrors,
  superseded,
  stale,
  fold,
];
