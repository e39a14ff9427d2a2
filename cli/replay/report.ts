/** The figures of a replay. `--json` prints a `Report` as it is, so docs/replay.md describes these types. */
import { addTotals, NO_TOTALS, overheadOf, type Bill, type Prices } from "../../kernel/index.ts";
import type { PresetName } from "./pricing.ts";
import type { Step } from "./replayer.ts";

export interface Report {
  readonly total: Summary;
  readonly sessions: readonly SessionSummary[];
  /** Sessions in which the plugin would have had nothing to do. */
  readonly skipped: readonly Remark[];
  readonly errors: readonly Remark[];
}

export interface Remark {
  readonly source: string;
  readonly message: string;
}

export interface SessionSummary extends Summary {
  readonly source: string;
  readonly id: string;
  readonly title: string;
}

export interface Summary {
  readonly requests: number;
  /** Dollars per million tokens, for each preset that was billed. */
  readonly prices: Partial<Record<PresetName, Prices>>;
  readonly without: Figures;
  readonly with: Figures;
  /** Requests that pruned old results, as opposed to shortening new ones. */
  readonly prunes: number;
  /** Steps that edited a file by quoting it, and those that quoted a line which pruning had hidden. */
  readonly edits: number;
  readonly blindEdits: number;
  /** Largest first. */
  readonly strategies: readonly StrategySummary[];
  /** Tokens of our prompt and markers. The strategies' tokens less these are the net saving. */
  readonly overheadTokens: number;
}

export interface Figures {
  readonly tokens: number;
  readonly dollars: number;
  /** The share of the tokens that the cache served, from 0 to 1. */
  readonly cacheHitRate: number;
  readonly peakTokens: number;
}

export interface StrategySummary {
  readonly name: string;
  /** Results that it shortened or pruned. */
  readonly results: number;
  /** Tokens not sent, over all requests. */
  readonly tokens: number;
}

export interface ReplayedSession {
  readonly source: string;
  readonly id: string;
  readonly title: string;
  readonly steps: readonly Step[];
}

export function summarizeSession({ steps, ...names }: ReplayedSession): SessionSummary {
  return { ...names, ...summarize(steps) };
}

export function summarize(steps: readonly Step[]): Summary {
  const totals = steps.reduce((sum, { account }) => addTotals(sum, account), NO_TOTALS);
  const figures = (side: "actual" | "baseline"): Figures => ({
    ...figuresOf(totals[side]),
    peakTokens: steps.reduce((peak, { account }) => Math.max(peak, account[side].tokens), 0),
  });
  const changed = steps.flatMap(({ change }) => (change ? [...change.pruned, ...change.shortened] : []));
  const strategies = Object.entries(totals.savedBy)
    .map(([name, tokens]) => ({ name, results: changed.filter(({ by }) => by === name).length, tokens }))
    .sort((a, b) => b.tokens - a.tokens);
  return {
    requests: steps.length,
    prices: Object.fromEntries(steps.map(({ model }) => [model.preset, model.prices])),
    without: figures("baseline"),
    with: figures("actual"),
    prunes: steps.filter(({ change }) => change?.pruned.length).length,
    edits: steps.filter(({ edit }) => edit).length,
    blindEdits: steps.filter(({ edit }) => edit === "blind").length,
    strategies,
    overheadTokens: overheadOf(totals),
  };
}

function figuresOf({ tokens, cached, dollars }: Bill): Omit<Figures, "peakTokens"> {
  return { tokens, dollars, cacheHitRate: tokens === 0 ? 0 : cached / tokens };
}
