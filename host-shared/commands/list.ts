import { tokenCount, type FoldedSteps, type ListReport, type PrunedCall } from "../../kernel/index.ts";
import { clip, paragraphs, resultTable, WIDTH } from "../text/layout.ts";
import { amountOf, foldedHandles, handleList, stepsIn } from "../text/wording.ts";

const ROWS_PER_GROUP = 12;

export function describeList(report: ListReport, showsAll: boolean): string {
  const { pruned, next, waiting, folds, reason, withoutRoom } = report;
  const group = (
    title: string,
    results: readonly PrunedCall[],
    steps: readonly FoldedSteps[] = [],
    why?: string,
  ): string[] => {
    if (results.length + steps.length === 0) return [];
    const shown = showsAll ? results : results.slice(-ROWS_PER_GROUP);
    const hidden = results.length - shown.length;
    return [
      `${title}: ${amountOf(results, steps)}`,
      ...(why ? [`Why: ${why}`] : []),
      ...steps.map(foldRow),
      ...(hidden > 0 ? [`… ${hidden} older ones, which /dcp list all shows`] : []),
      ...resultTable(shown),
    ];
  };
  const groups = [
    group("Folded", [], folds.applied),
    group("Pruned", pruned),
    group("Shortened", report.shortened),
    group("Coming back", report.comingBack),
    group("Going with the next request", next, folds.next, reason),
    group("Waiting", waiting, folds.waiting, next.length + folds.next.length === 0 ? reason : undefined),
  ];
  const pins = [handleList(report.pinned), ...report.pinnedFiles].filter(Boolean);
  const example = pruned.at(-1)?.handle ?? folds.applied.at(-1)?.lastHandle;
  return paragraphs(
    ...(groups.some((lines) => lines.length > 0) ? groups : [["Nothing is pruned or waiting."]]),
    [
      ...(pins.length > 0 ? [`Pinned: ${pins.join(", ")}`] : []),
      ...(withoutRoom.length > 0
        ? [`Protected, but folded for lack of room: ${handleList(withoutRoom)}`]
        : []),
    ],
    [
      ...(example
        ? [`/dcp show ${example} shows that call, and /dcp restore ${example} brings it back.`]
        : []),
      ...(folds.applied.length > 0 ? ["/dcp show digest shows what stands for the folded steps."] : []),
    ],
  );
}

function foldRow(fold: FoldedSteps): string {
  const cells = [foldedHandles(fold), tokenCount(fold.tokens), `fold of ${stepsIn([fold])}`, fold.reason];
  return clip(cells.filter(Boolean).join("  "), WIDTH);
}
