import type { Proposal, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { addTo } from "./support/groups.ts";
import { memoize } from "./support/memoize.ts";
import { allowedToPoint } from "./support/pointers.ts";
import { digestOf, signatureOf } from "./support/repeats.ts";
import { canSupersede, isRemovable, MIN_TOKENS, supersede } from "./support/removal.ts";

export default {
  apiVersion: 1,
  name: "deduplication",
  description: "Points a repeated call to its earlier result, or removes the earlier one if they differ.",
  runsAt: ["firstSend", "review"],
  optionsSchema: { type: "object", properties: {}, additionalProperties: false },
  propose({ calls, isReview }) {
    const groups = new Map<string, ToolCall[]>();
    for (const call of calls) {
      if (call.shown.state !== "removed") addTo(groups, signatureOf(call), call);
    }
    const repeated = [...groups.values()].filter(
      (repeats) => repeats.length > 1 && (isReview || repeats.at(-1)!.fresh),
    );
    const allowed = allowedToPoint(repeated.some((repeats) => repeats.at(-1)!.fresh) ? calls : []);
    return repeated.flatMap((repeats) => deduplicate(repeats, allowed));
  },
} satisfies Strategy;

/** `repeats` are the calls with one signature, oldest first. */
function deduplicate(repeats: readonly ToolCall[], allowed: ReadonlySet<ToolCall>): Proposal[] {
  const pointers = new Map<ToolCall, Shorten>();
  const latestWithText = new Map<string, ToolCall>();
  for (const call of repeats.some((each) => allowed.has(each)) ? repeats : []) {
    const original = latestWithText.get(keyOf(call));
    // A gap would stop short of instructions, and then no longer be the whole result.
    const mayPoint = allowed.has(call) && call.tokens >= MIN_TOKENS && !call.facts.instructions;
    if (mayPoint && original && hasSameResult(original, call)) pointers.set(call, pointer(call, original));
    else if (call.shown.hidden.length === 0) latestWithText.set(keyOf(call), call);
  }

  const latest = repeats.at(-1)!;
  const latestSuccess = repeats.findLast(({ facts }) => !facts.failed);
  const removals = repeats.filter(isRemovable).flatMap((older) => {
    const newest = canSupersede(latest, older) ? latest : latestSuccess!;
    const showsItself = newest.shown.hidden.length === 0 && !pointers.has(newest);
    const isNeeded = newest === older || (hasSameResult(older, newest) && !showsItself);
    return isNeeded ? [] : [supersede(older, newest, "called again later")];
  });
  return [...pointers.values(), ...removals];
}

/** Images come with the same few words, so there it is the images that tell results apart. */
const keyOf = memoize(({ text, attachments }: ToolCall): string => attachments.join() || digestOf(text));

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
