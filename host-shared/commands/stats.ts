import { count, overheadOf, tokenCount, type StatsReport, type Totals } from "../../kernel/index.ts";
import { clip, paragraphs, table } from "../text/layout.ts";
import { percent, savingsOf } from "../text/wording.ts";

const NAME_WIDTH = 30;

export function describeStats({ session, allTime, sessions }: StatsReport): string {
  const row = (name: string, figure: (totals: Totals) => string | number): string[] => [
    name,
    ...[session, allTime].map((totals) => figure(totals).toLocaleString("en")),
  ];
  const strategies = Object.entries({ ...session.savedBy, ...allTime.savedBy })
    .sort(([, a], [, b]) => b - a)
    .map(([name]) =>
      row(`  ${clip(name, NAME_WIDTH)}`, ({ savedBy }) =>
        tokenCount(Object.hasOwn(savedBy, name) ? savedBy[name]! : 0),
      ),
    );
  const hasRetained = session.retainedTokens !== 0 || allTime.retainedTokens !== 0;
  const rows = [
    ["Savings (estimates)", "This session", "All time"],
    [],
    row("Money saved", (totals) => savingsOf(totals).dollars),
    row("Share of the input bill", (totals) => savingsOf(totals).bill),
    row("Tokens saved", (totals) => savingsOf(totals).tokens),
    ...strategies,
    ...(hasRetained
      ? [row("  digests, older history", ({ retainedTokens }) => tokenCount(-retainedTokens))]
      : []),
    row("  overhead", (totals) => tokenCount(totals.retainedTokens - overheadOf(totals))),
    [],
    row("Cache hit rate", ({ reportedCached, reportedTokens }) => percent(reportedCached, reportedTokens)),
    row("Requests", ({ requests }) => requests),
    row("Prunes", ({ prunes }) => prunes),
    row("Results pruned", ({ prunedCalls }) => prunedCalls),
    row("Results shortened", ({ shortenedCalls }) => shortenedCalls),
    row("Folds", ({ folds }) => folds),
    row("Steps folded", ({ foldedSteps }) => foldedSteps),
    row("Compactions avoided", ({ compactionsAvoided }) => compactionsAvoided),
    row("Recalls", ({ recalls }) => recalls),
  ];
  return paragraphs(table(rows, "lrr"), [
    "Savings are summed over all requests, against a host that compacts",
    "when its window is full. The money is net of cache rewrites.",
    ...(hasRetained ? ["Digests and older history stand where it would have only a summary."] : []),
    "Overhead is our prompt, markers and extra requests for our tools.",
    `All time covers ${count(sessions, "session")}.`,
  ]);
}
