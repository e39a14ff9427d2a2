import type { Remove, ToolCall } from "../../kernel/strategy-api.ts";
import { diagnosticsOf } from "./diagnostics.ts";

/** A failure never evicts a success, and a result that is gone stands in for nothing. */
export function canSupersede(newer: ToolCall, older: ToolCall): boolean {
  return newer.shown.state !== "removed" && (older.facts.failed || !newer.facts.failed);
}

export function supersede(older: ToolCall, newer: ToolCall, reason: string): Remove {
  return {
    action: "remove",
    call: older.id,
    reason,
    supersededBy: newer.id,
    keep: older.facts.failed ? diagnosticsOf(older) : [],
    // The agent gets one step in which to compare the two.
    overdue: newer.age - 1,
  };
}

/** True for a result that was sent before and is still there. */
export function isRemovable({ fresh, shown }: ToolCall): boolean {
  return !fresh && shown.state !== "removed";
}
