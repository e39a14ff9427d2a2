import { count, tokenCount, type Config, type PrunedCall, type PruneNotice } from "../../kernel/index.ts";
import { clip, resultTable, WIDTH } from "../text/layout.ts";
import { amountOf, foldedHandles } from "../text/wording.ts";

export interface Shortenings {
  readonly results: number;
  readonly tokens: number;
}

const INDENT = "  ";

/** A toast is small and soon gone. */
const ROOM = {
  toast: { width: 50, rows: 5, noteLength: 160 },
  chat: { width: WIDTH, rows: 12, noteLength: 2000 },
};

export function describePrune(
  batch: PruneNotice | undefined,
  shortenings: Shortenings | undefined,
  config: Config,
): string {
  const lines = batch ? describeBatch(batch, config) : [];
  if (shortenings) {
    const { results, tokens } = shortenings;
    lines.push(`DCP shortened ${count(results, "new result")} by ${tokenCount(tokens)} tokens`);
  }
  return lines.join("\n");
}

function describeBatch({ pruned, folds, reason }: PruneNotice, config: Config): string[] {
  const { width, rows, noteLength } = ROOM[config.pruneNotificationType];
  const largest = pruned.toSorted((a, b) => b.tokens - a.tokens);
  const shown = largest.slice(0, rows).sort((a, b) => a.handle - b.handle);
  const hidden = pruned.length - shown.length;
  const details = [
    `Why now: ${reason}`,
    ...folds.map((fold) => clip(`${capitalised(fold.reason)}: ${foldedHandles(fold) || "no calls"}`, width)),
    ...(folds.length > 0 ? ["/dcp show digest shows what stands for them."] : []),
    ...byReason(shown, width),
    ...(hidden > 0 ? [`… and ${hidden} more, which /dcp list shows`] : []),
  ];
  const noteOn = ({ handle, notes }: PrunedCall): string[] =>
    notes ? [`Notes on #${handle}: ${clip(notes, noteLength)}`] : [];
  return [
    ...folds.map((fold) => `DCP folded ${amountOf([], [fold])}`),
    ...(pruned.length > 0 ? [`DCP pruned ${amountOf(pruned)}`] : []),
    ...(config.pruneNotification === "detailed" ? details : []),
    ...(config.tools.extract.showDistillation ? largest.flatMap(noteOn).slice(0, rows) : []),
  ];
}

/** A narrow notice has no room for a call and its reason on one line, and most calls share theirs. */
function byReason(calls: readonly PrunedCall[], width: number): string[] {
  const rows = resultTable(
    calls.map(({ handle, label, tokens }) => ({ handle, label, tokens })),
    width - INDENT.length,
  );
  return [...new Set(calls.map(({ reason }) => reason))].flatMap((reason) => [
    `${capitalised(clip(reason, width - 1))}:`,
    ...rows.filter((_, row) => calls[row]!.reason === reason).map((row) => INDENT + row),
  ]);
}

function capitalised(text: string): string {
  return text.replace(/^./u, (initial) => initial.toUpperCase());
}
