/** The words and numbers that the terminal, the page and the picture have in common. */
import { count, dollars, tokenCount } from "../../kernel/index.ts";
import { AGENTS } from "./agents.ts";
import type { Figures, Report, SessionSummary, Spread, Summary } from "./report.ts";

export interface Table {
  readonly header: readonly string[];
  /** The first cell of a row is a name, and the others are figures. */
  readonly rows: readonly (readonly string[])[];
}

type Format = (amount: number) => string;

export const CAVEAT =
  "Bills are modelled and cover input, compactions and refetches. No model ran: the agent does what it did in the recording.";

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function wholePercent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function listOf(items: readonly string[], type: Intl.ListFormatType = "conjunction"): string {
  return new Intl.ListFormat("en-GB", { type }).format(items);
}

/** Negative where pruning cost more than it saved. */
export function saving(summary: Summary, figure: keyof Figures): string {
  const before = summary.without[figure];
  return before === 0 ? "-" : percent(1 - summary.with[figure] / before);
}

export function change(summary: Summary, figure: keyof Figures, format: Format = String): string {
  return `${format(summary.without[figure])} → ${format(summary.with[figure])}`;
}

export function shareOfPrompts({ prompts }: Summary): Format {
  return (kept) => (prompts === 0 ? "-" : wholePercent(kept / prompts));
}

export function activity({ requests, prunes, folds }: Summary): string {
  return `${count(requests, "request")}, ${count(prunes, "prune")}, ${count(folds, "fold")}`;
}

export function comparisonTable(summary: Summary): Table {
  const row = (name: string, figure: keyof Figures, format: Format, saved = ""): string[] => [
    name,
    format(summary.without[figure]),
    format(summary.with[figure]),
    saved,
  ];
  const avoided = summary.without.compactions - summary.with.compactions;
  return {
    header: ["", "Without pruning", "With pruning", "Saved"],
    rows: [
      row("Input bill", "dollars", dollars, saving(summary, "dollars")),
      row("Input tokens", "tokens", tokenCount, saving(summary, "tokens")),
      row("Peak context", "peakTokens", tokenCount, saving(summary, "peakTokens")),
      row("Cache hit rate", "cacheHitRate", percent),
      row("Compactions", "compactions", String, `${avoided}`),
      row("Prompts still in view", "promptsKept", shareOfPrompts(summary)),
      row("Refetches", "refetches", String),
    ],
  };
}

export function lengthTable({ byLength, spread }: Report): Table {
  const row = (name: string, { sessions, total, median, worst }: Spread): string[] => [
    name,
    `${sessions}`,
    ...[total, median, worst].map(percent),
  ];
  const lengths = byLength.map((each) =>
    row(`${each.minRequests} ${each.maxRequests ? `to ${each.maxRequests}` : "or more"} requests`, each),
  );
  return {
    header: ["Bill saved, by length", "Sessions", "Total", "Median", "Worst"],
    rows: spread && lengths.length > 1 ? [...lengths, row("All sessions", spread)] : lengths,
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
  const hasSeveralAgents = new Set(sessions.map(({ agent }) => agent)).size > 1;
  const agent = (cell: string): string[] => (hasSeveralAgents ? [cell] : []);
  return {
    header: ["Session", ...agent("Agent"), "Requests", "Input bill", "Saved", "Peak", "Compactions", "Blind"],
    rows: sessions.map((session) => [
      nameOf(session),
      ...agent(session.agent),
      `${session.requests}`,
      change(session, "dollars", dollars),
      saving(session, "dollars"),
      change(session, "peakTokens", tokenCount),
      change(session, "compactions"),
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

export function missingPluginSentences(sessions: readonly SessionSummary[]): string[] {
  const agents = [...new Set(sessions.map(({ agent }) => agent))].filter((agent) => !AGENTS[agent].hasPlugin);
  if (agents.length === 0) return [];
  const names = listOf(agents, "disjunction");
  return [`There is no plugin for ${names}. The figures show what the same work would save in OpenCode.`];
}
