/** The words and numbers that the terminal and the page have in common. */
import { count, dollars, tokenCount } from "../../kernel/index.ts";
import type { Figures, SessionSummary, Summary } from "./report.ts";

export interface Table {
  readonly header: readonly string[];
  /** The first cell of a row is a name, and the others are figures. */
  readonly rows: readonly (readonly string[])[];
}

export const CAVEAT =
  "Bills are modelled and cover input only. No model ran: the agent does what it did in the recording.";

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** Negative where pruning cost more than it saved. */
export function saving(summary: Summary, figure: keyof Figures): string {
  const before = summary.without[figure];
  return before === 0 ? "-" : percent(1 - summary.with[figure] / before);
}

export function comparisonTable(summary: Summary): Table {
  const row = (name: string, figure: keyof Figures, format: (amount: number) => string): string[] => [
    name,
    format(summary.without[figure]),
    format(summary.with[figure]),
    figure === "cacheHitRate" ? "" : saving(summary, figure),
  ];
  return {
    header: ["", "Without pruning", "With pruning", "Saved"],
    rows: [
      row("Input bill", "dollars", dollars),
      row("Input tokens", "tokens", tokenCount),
      row("Peak context", "peakTokens", tokenCount),
      row("Cache hit rate", "cacheHitRate", percent),
    ],
  };
}

export function strategyTable({ strategies, overheadTokens, without }: Summary): Table {
  const saved = (amount: number): string[] => [tokenCount(amount), percent(amount / without.tokens)];
  return {
    header: ["Strategy", "Results", "Tokens saved", "Of all input"],
    rows: [
      ...strategies.map((each) => [each.name, each.results ? `${each.results}` : "", ...saved(each.tokens)]),
      ["own prompt and markers", "", ...saved(-overheadTokens)],
    ],
  };
}

export function sessionTable(sessions: readonly SessionSummary[], nameOf = titleOf): Table {
  const change = (session: Summary, figure: keyof Figures, format: (amount: number) => string): string =>
    `${format(session.without[figure])} → ${format(session.with[figure])}`;
  const wholePercent = (share: number): string => `${Math.round(100 * share)}%`;
  return {
    header: ["Session", "Requests", "Input bill", "Saved", "Tokens", "Peak", "Cache hits", "Blind"],
    rows: sessions.map((session) => [
      nameOf(session),
      `${session.requests}`,
      change(session, "dollars", dollars),
      saving(session, "dollars"),
      change(session, "tokens", tokenCount),
      change(session, "peakTokens", tokenCount),
      change(session, "cacheHitRate", wholePercent),
      `${session.blindEdits}/${session.edits}`,
    ]),
  };
}

export function titleOf({ title, source }: SessionSummary): string {
  return title.trim() || source;
}

export function blindEditSentence({ edits, blindEdits }: Summary): string {
  if (edits === 0) return "No edit quoted existing text.";
  return `${blindEdits} of ${count(edits, "edit")} quoted text that had been pruned.`;
}

export function priceSentences({ prices }: Summary): string[] {
  return Object.entries(prices).map(
    ([preset, { input, cacheRead, cacheWrite }]) =>
      `Prices (${preset}), per million tokens: $${input} input, $${cacheRead} cache read, $${cacheWrite} cache write.`,
  );
}
