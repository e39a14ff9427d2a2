import type { Proposal, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { addTo } from "./support/groups.ts";
import { mayPoint } from "./support/pointers.ts";
import { signatureOf } from "./support/repeats.ts";
import { canSupersede, isRemovable, supersede } from "./support/supersede.ts";

export default {
  apiVersion: 1,
  name: "deduplication",
  description: "Points a repeated call to its earlier result, or removes the earlier one if they differ.",
  optionsSchema: { type: "object", properties: {}, additionalProperties: false },
  propose({ calls }) {
    const groups = new Map<string, ToolCall[]>();
    for (const call of calls) {
      if (call.shown.state !== "removed") addTo(groups, signatureOf(call), call);
    }
    return [...groups.values()].flatMap((repeats) => (repeats.length > 1 ? deduplicate(repeats, calls) : []));
  },
} satisfies Strategy;

function deduplicate(repeats: readonly ToolCall[], calls: readonly ToolCall[]): Proposal[] {
  const pointers: Shorten[] = [];
  /** The repeats that hold text of their own, oldest first. */
  const holders: ToolCall[] = [];
  for (const call of repeats) {
    const original = call.fresh ? holders.findLast((other) => showsSameResult(other, call)) : undefined;
    if (original && mayPoint(call, calls.slice(0, calls.indexOf(call))))
      pointers.push(pointer(call, original));
    else holders.push(call);
  }

  const newest = repeats.at(-1)!;
  const newestSuccess = repeats.findLast(({ facts }) => !facts.failed);
  const removals = holders.filter(isRemovable).flatMap((older) => {
    const newer = older.facts.failed ? newest : newestSuccess;
    if (!newer || newer === older || !canSupersede(newer, older)) return [];
    const standsForNewer =
      hasSameResult(older, newer) && (newer.shown.pointsTo.length > 0 || !holders.includes(newer));
    return standsForNewer ? [] : [supersede(older, newer, "called again later")];
  });
  return [...pointers, ...removals];
}

function hasSameResult(a: ToolCall, b: ToolCall): boolean {
  return (
    a.text === b.text && a.facts.failed === b.facts.failed && a.attachments.join() === b.attachments.join()
  );
}

function showsSameResult(earlier: ToolCall, call: ToolCall): boolean {
  return earlier.shown.hidden.length === 0 && hasSameResult(earlier, call);
}

function pointer(call: ToolCall, original: ToolCall): Shorten {
  const everything = { start: 0, end: call.lines.length };
  const note = call.facts.failed ? "failed again with the same output" : "same result as before";
  return {
    action: "shorten",
    call: call.id,
    reason: "same result as an earlier call",
    gaps: [{ ...everything, note, sameAs: { call: original.id, ...everything } }],
  };
}
