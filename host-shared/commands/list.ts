import type { ListReport, PrunedCall } from "../../kernel/index.ts";
import { paragraphs, resultTable } from "../text/layout.ts";
import { amountOf, handleList } from "../text/wording.ts";

const ROWS_PER_GROUP = 12;

export function describeList(report: ListReport, showsAll: boolean): string {
  const { pruned, comingBack, next, waiting, reason, pinned } = report;
  const group = (title: string, results: readonly PrunedCall[], why?: string): string[] => {
    if (results.length === 0) return [];
    const shown = showsAll ? results : results.slice(-ROWS_PER_GROUP);
    const hidden = results.length - shown.length;
    return [
      `${title}: ${amountOf(results)}`,
      ...(why ? [`Why: ${why}`] : []),
      ...(hidden > 0 ? [`… ${hidden} older ones, which /dcp list all shows`] : []),
      ...resultTable(shown),
    ];
  };
  const groups = [
    group(
      "Pruned",
      [...pruned, ...report.shortened].sort((a, b) => a.handle - b.handle),
    ),
    group("Coming back", comingBack),
    group("Going with the next request", next, reason),
    group("Waiting", waiting, next.length === 0 ? reason : undefined),
  ];
  return paragraphs(
    ...(groups.some((lines) => lines.length > 0) ? groups : [["Nothing is pruned or waiting."]]),
    pinned.length > 0 ? [`Pinned: ${handleList(pinned)}`] : [],
    pruned.length > 0 ? [`/dcp restore ${pruned.at(-1)!.handle} brings that result back.`] : [],
  );
}
