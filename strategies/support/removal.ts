import type { Remove, ToolCall } from "../../kernel/strategy-api.ts";
import { outcomeOf } from "./diagnostics.ts";
import { memoize } from "./memoize.ts";

/** About the length of the marker for one gap. */
const MARKER_CHARACTERS = 40;
/** A marker would be about as long as a smaller result. */
export const MIN_TOKENS = 40;

/** True for a result that was sent before, is still there, and would be much smaller once removed. */
export function isRemovable(call: ToolCall): boolean {
  return (
    !call.fresh && call.shown.state !== "removed" && call.tokens >= MIN_TOKENS && !isMostlyDiagnostics(call)
  );
}

const isMostlyDiagnostics = memoize((call: ToolCall): boolean => {
  const kept = outcomeOf(call).flatMap(({ start, end }) => call.lines.slice(start, end));
  return kept.join("").length + kept.length * MARKER_CHARACTERS > call.text.length / 2;
});

/** A failure never evicts a success. */
export function canSupersede(newer: ToolCall, older: ToolCall): boolean {
  return older.facts.failed || !newer.facts.failed;
}

export function supersede(older: ToolCall, newer: ToolCall, reason: string): Remove {
  return {
    action: "remove",
    call: older.id,
    reason,
    supersededBy: newer.id,
    keep: older.facts.failed ? outcomeOf(older) : [],
    // The agent gets one step in which to compare the two.
    overdue: newer.age - 1,
  };
}
