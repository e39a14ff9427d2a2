/** What the user is told after a command that changes something. */
import { dollars, tokenCount, type Pinning, type Receipt, type Unpinning } from "../../kernel/index.ts";
import { paragraphs, resultTable } from "../text/layout.ts";
import { amountOf, describeSkips, handleList, manualTerms } from "../text/wording.ts";

const MAX_ROWS = 12;

export function describeSweep({ now, later, skipped, rewrite }: Receipt): string {
  const swept = [...now, ...later];
  if (swept.length === 0 && skipped.length === 0)
    return "Nothing to sweep: there are no tool results in that stretch.";
  const hidden = swept.length - MAX_ROWS;
  return paragraphs(
    [
      swept.length > 0 ? `Swept ${amountOf(swept)}.` : "Nothing was swept.",
      ...resultTable(swept.slice(0, MAX_ROWS)),
      ...(hidden > 0 ? [`… and ${hidden} more`] : []),
    ],
    [
      ...describeSkips(skipped),
      ...(later.length > 0
        ? [
            `${handleList(later.map(({ handle }) => handle))} will go when this turn ends, to keep the model's reasoning.`,
          ]
        : []),
      ...(now.length > 0 ? [describeRewrite(rewrite)] : []),
    ],
  );
}

function describeRewrite({ tokens, dollars: amount }: Receipt["rewrite"]): string {
  if (tokens <= 0) return "The cache rewrite costs nothing extra.";
  const price = amount > 0 ? dollars(amount) : `as much as ${tokenCount(tokens)} uncached tokens`;
  return `The cache rewrite costs about ${price}, once.`;
}

export function describePinning({ restored, awaitsTurnEnd, kept, skipped }: Pinning): string {
  const handles = restored.map(({ handle }) => handle);
  const when = awaitsTurnEnd ? "when this turn has ended" : "from the next request on";
  const lines = [
    ...(restored.length > 0 ? [`Restored ${handleList(handles)} (${amountOf(restored)}), ${when}.`] : []),
    ...(restored.length + kept.length > 0
      ? [`Pinned ${handleList([...handles, ...kept])} for this session.`]
      : []),
    ...describeSkips(skipped),
  ];
  return lines.join("\n") || "Nothing is pruned.";
}

export function describeUnpinning({ unpinned, skipped }: Unpinning): string {
  const lines = [
    ...(unpinned.length > 0 ? [`Unpinned ${handleList(unpinned)}.`] : []),
    ...describeSkips(skipped),
  ];
  return lines.join("\n") || "Nothing is pinned.";
}

export function describeMode({
  isManual,
  runsStrategies,
}: Record<"isManual" | "runsStrategies", boolean>): string {
  if (!isManual) return "Manual mode is off: pruning is automatic.";
  return `Manual mode is on: ${manualTerms(runsStrategies)}.`;
}
