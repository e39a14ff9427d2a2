/** The figures of a replay. `--json` prints a `Report` as it is, so docs/replay.md describes these types. */
import { sum, type Prices } from "../../kernel/index.ts";
import type { AgentName } from "./agents.ts";
import type { PresetName } from "./presets.ts";
import type { Replay, Side } from "./replayer.ts";

/** The fewest requests of a session in each row of the saving by length. */
const LENGTHS = [1, 25, 50, 100, 200];

export interface Report {
  readonly total: Summary;
  /** Absent if no session was replayed. */
  readonly spread: Spread | undefined;
  /** Shortest first, without the lengths that no session has. */
  readonly byLength: readonly LengthSpread[];
  readonly sessions: readonly SessionSummary[];
  /** Sessions in which the plugin would have had nothing to do. */
  readonly skipped: readonly Remark[];
  readonly errors: readonly Remark[];
}

export interface Remark {
  readonly source: string;
  readonly message: string;
}

/** Shares of the bill that pruning saved, negative where it cost more. */
export interface Spread {
  readonly sessions: number;
  readonly total: number;
  readonly median: number;
  readonly worst: number;
  readonly worstSource: string;
}

export interface LengthSpread extends Spread {
  readonly minRequests: number;
  /** Absent for the longest. */
  readonly maxRequests: number | undefined;
}

interface SessionNames {
  readonly source: string;
  readonly agent: AgentName;
  readonly id: string;
  readonly title: string;
}

export type ReplayedSession = SessionNames & Replay;
export type SessionSummary = SessionNames & Summary;

export interface Summary extends Record<Side, Figures> {
  /** As recorded, without those that compactions and refetches add. */
  readonly requests: number;
  readonly prompts: number;
  /** Dollars per million tokens, for each preset that was billed. */
  readonly prices: Partial<Record<PresetName, Prices>>;
  /** Requests that pruned old results, as opposed to shortening new ones. */
  readonly prunes: number;
  /** Requests that put a digest in the place of old steps. */
  readonly folds: number;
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
  readonly compactions: number;
  readonly refetches: number;
  /** The user's prompts that a session's last request still holds. */
  readonly promptsKept: number;
}

export interface StrategySummary {
  readonly name: string;
  /** Results that it shortened or pruned. */
  readonly results: number;
  /** Tokens not sent, over all requests. */
  readonly tokens: number;
}

export function reportOf(replayed: readonly ReplayedSession[]): Omit<Report, "skipped" | "errors"> {
  const sessions = replayed.map((session) => {
    const { source, agent, id, title } = session;
    return { source, agent, id, title, ...summarize([session]) };
  });
  const byLength = LENGTHS.flatMap((minRequests, index) => {
    const next = LENGTHS[index + 1];
    const spread = spreadOf(
      sessions.filter(({ requests }) => requests >= minRequests && requests < (next ?? Infinity)),
    );
    return spread ? { minRequests, maxRequests: next && next - 1, ...spread } : [];
  });
  return { total: summarize(replayed), spread: spreadOf(sessions), byLength, sessions };
}

function summarize(replays: readonly Replay[]): Summary {
  const steps = replays.flatMap((replay) => replay.steps);
  const changes = steps.flatMap((step) => step.changes);
  const changed = changes.flatMap(({ pruned, shortened }) => [...pruned, ...shortened]);
  const credits = addUp(replays.flatMap(creditsOf));
  const strategies = [...new Set([...credits.keys(), ...changed.map(({ by }) => by)])].map((name) => ({
    name,
    results: changed.filter(({ by }) => by === name).length,
    tokens: credits.get(name) ?? 0,
  }));
  return {
    requests: steps.length,
    prompts: sum(replays, ({ prompts }) => prompts),
    prices: Object.fromEntries(steps.map(({ model }) => [model.preset, model.prices])),
    without: figuresOf(replays, "without"),
    with: figuresOf(replays, "with"),
    prunes: changes.filter(({ pruned }) => pruned.length > 0).length,
    folds: changes.filter(({ folds }) => folds.length > 0).length,
    edits: steps.filter(({ isEdit }) => isEdit).length,
    blindEdits: steps.filter((step) => step.with.isBlind).length,
    strategies: strategies.sort((a, b) => b.tokens - a.tokens),
    overheadTokens: sum(steps, ({ overheadTokens }) => overheadTokens),
  };
}

function figuresOf(replays: readonly Replay[], side: Side): Figures {
  const exchanges = replays.flatMap(({ steps }) => steps.map((step) => step[side]));
  const bills = exchanges.flatMap((exchange) => exchange.bills);
  const tokens = sum(bills, (bill) => bill.tokens);
  return {
    tokens,
    dollars: sum(bills, ({ dollars }) => dollars),
    cacheHitRate: tokens === 0 ? 0 : sum(bills, ({ cached }) => cached) / tokens,
    peakTokens: exchanges.reduce((peak, exchange) => Math.max(peak, exchange.tokens), 0),
    compactions: sum(exchanges, ({ compactions }) => compactions),
    refetches: exchanges.filter(({ isRefetched }) => isRefetched).length,
    promptsKept: sum(replays, ({ promptsKept }) => promptsKept[side]),
  };
}

/**
 * The strategies share what a session saved, in proportion to what each kept out. They cannot claim all of
 * that, since a compaction would have dropped some of it anyway, and a refetch brings some back.
 */
function creditsOf(replay: Replay): [name: string, tokens: number][] {
  const keptOut = addUp(replay.steps.flatMap(({ savedBy }) => Object.entries(savedBy)));
  const net = figuresOf([replay], "without").tokens - figuresOf([replay], "with").tokens;
  let unshared = net + sum(replay.steps, ({ overheadTokens }) => overheadTokens);
  let claims = sum(keptOut.values(), Number);
  return [...keptOut].map(([name, claim]) => {
    const share = claims > 0 ? Math.round((unshared * claim) / claims) : 0;
    unshared -= share;
    claims -= claim;
    return [name, share];
  });
}

function addUp(amounts: readonly (readonly [string, number])[]): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [name, amount] of amounts) totals.set(name, (totals.get(name) ?? 0) + amount);
  return totals;
}

function spreadOf(sessions: readonly SessionSummary[]): Spread | undefined {
  const sorted = sessions.toSorted((a, b) => billSaved([a]) - billSaved([b]));
  const [worst] = sorted;
  if (!worst) return undefined;
  const middle = sorted.slice(Math.floor((sorted.length - 1) / 2), Math.floor(sorted.length / 2) + 1);
  return {
    sessions: sessions.length,
    total: billSaved(sessions),
    median: sum(middle, (session) => billSaved([session])) / middle.length,
    worst: billSaved([worst]),
    worstSource: worst.source,
  };
}

function billSaved(sessions: readonly Summary[]): number {
  const billOf = (side: Side): number => sum(sessions, (session) => session[side].dollars);
  return 1 - billOf("with") / billOf("without");
}
