import type { Proposal, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { addTo } from "./support/groups.ts";
import { mayPoint } from "./support/pointers.ts";
import { signatureOf } from "./support/repeats.ts";
import { canSupersede, isRemovable, MIN_TOKENS, supersede } from "./support/removal.ts";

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

/** `repeats` are the calls with one signature, oldest first. */
function deduplicate(repeats: readonly ToolCall[], calls: readonly ToolCall[]): Proposal[] {
  const pointers: Shorten[] = [];
  const withOwnText: ToolCall[] = [];
  for (const call of repeats) {
    const original = originalOf(call, withOwnText, calls);
    if (original) pointers.push(pointer(call, original));
    else withOwnText.push(call);
  }

  const removals = withOwnText.filter(isRemovable).flatMap((older) => {
    const newest = repeats.findLast((call) => canSupersede(call, older)) ?? older;
    const showsItself = newest.shown.hidden.length === 0 && !pointers.some(({ call }) => call === newest.id);
    const isNeeded = newest === older || (hasSameResult(older, newest) && !showsItself);
    return isNeeded ? [] : [supersede(older, newest, "called again later")];
  });
  return [...pointers, ...removals];
}

/** The earlier call that a fresh one can point to. */
function originalOf(
  call: ToolCall,
  earlier: readonly ToolCall[],
  calls: readonly ToolCall[],
): ToolCall | undefined {
  if (!call.fresh || call.tokens < MIN_TOKENS) return undefined;
  const original = earlier.findLast((other) => other.shown.hidden.length === 0 && hasSameResult(other, call));
  return original && mayPoint(call, calls.slice(0, calls.indexOf(call))) ? original : undefined;
}

function hasSameResult(a: ToolCall, b: ToolCall): boolean {
  return (
    a.text === b.text && a.facts.failed === b.facts.failed && a.attachments.join() === b.attachments.join()
  );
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
