import type { ToolCall } from "../../kernel/strategy-api.ts";
import { asksAgain } from "./repeats.ts";

/**
 * Whether a fresh result may point to text that is shown already. It may not when the agent has
 * signalled that it needs the text in front of it.
 */
export function mayPoint(call: ToolCall, earlier: readonly ToolCall[]): boolean {
  return call.facts.kind !== "recall" && !repeatsPointer(call, earlier) && !followsFailedEdit(call, earlier);
}

function repeatsPointer(call: ToolCall, earlier: readonly ToolCall[]): boolean {
  return earlier.some(
    (other) => other.age === call.age + 1 && other.shown.pointsTo.length > 0 && asksAgain(call, other),
  );
}

function followsFailedEdit(call: ToolCall, earlier: readonly ToolCall[]): boolean {
  return call.facts.reads.some(({ path }) => {
    const lastEdit = earlier.findLast(({ facts }) => isEdit(facts.kind) && facts.changes.includes(path));
    return lastEdit?.facts.failed;
  });
}

function isEdit(kind: ToolCall["facts"]["kind"]): boolean {
  return kind === "edit" || kind === "write";
}
