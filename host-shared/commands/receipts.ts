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

export function describePinning(pinning: Pinning): string {
  const { restored, alongside, awaitsTurnEnd, pinned, files, withoutRoom, isCrowded, skipped } = pinning;
  const handles = handleList(restored.map(({ handle }) => handle));
  const when = awaitsTurnEnd ? "when this turn has ended" : "from the next request on";
  const lines = [
    restored.length > 0 && `Restored ${handles} (${amountOf(restored)}), ${when}.`,
    alongside.length > 0 && `A folded step comes back whole, so with ${handleList(alongside)}.`,
    pinned.length > 0 && `Pinned ${handleList(pinned)} for this session.`,
    ...files.map(({ pattern, handles: named }) =>
      named.length > 0
        ? `Pinned ${pattern} for this session: ${handleList(named)} and later calls.`
        : `Pinned ${pattern} for this session. No call names it so far.`,
    ),
    isCrowded && "So little room is left that the host may compact. /dcp unpin frees it.",
    withoutRoom.length > 0 &&
      `Still folded, for lack of room in the window: ${handleList(withoutRoom)}.\n` +
        `${withoutRoom.length > 1 ? "Fewer may fit. " : ""}The model can recall a folded call at any time.`,
    ...describeSkips(skipped),
  ];
  return lines.filter(Boolean).join("\n") || "Nothing is pruned.";
}

export function describeUnpinning({ unpinned, files, skipped }: Unpinning): string {
  const lifted = [handleList(unpinned), ...files].filter(Boolean);
  const lines = [...(lifted.length > 0 ? [`Unpinned ${lifted.join(", ")}.`] : []), ...describeSkips(skipped)];
  return lines.join("\n") || "Nothing is pinned.";
}

export function describeMode({
  isManual,
  runsStrategies,
}: Record<"isManual" | "runsStrategies", boolean>): string {
  if (!isManual) return "Manual mode is off: pruning is automatic.";
  return `Manual mode is on: ${manualTerms(runsStrategies)}.`;
}
