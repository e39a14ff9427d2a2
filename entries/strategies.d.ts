// Written by `npm run entries`. Change the sources instead.
import type { Strategy } from "../kernel/strategy-api.js";

export declare const deduplication: Strategy;

export declare const fold: Strategy<{
  readonly recentSteps: number;
  readonly fileSteps: number;
}>;

export declare const overlap: Strategy<{
  readonly minLines: number;
}>;

export declare const purgeErrors: Strategy<{
  readonly turns: number;
}>;

export declare const stale: Strategy<{
  readonly fileSteps: number;
  readonly commandSteps: number;
  readonly otherSteps: number;
  readonly recentSteps: number;
}>;

export declare const superseded: Strategy<{
  readonly keepImages: number;
}>;

export declare const supersedeWrites: Strategy;

export declare const terminalNoise: Strategy<{
  readonly minRepeats: number;
}>;

/** The built-in strategies that run unless a user switches them off, in the order in which they run. */
export declare const DEFAULT_STRATEGIES: readonly Strategy<never>[];
