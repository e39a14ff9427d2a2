/** Which messages of a run a fold leaves in the request, whole and word for word. */
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import type { TrackedMessage } from "../../conversation/tracked-message.ts";
import type { Draft } from "../../edits/draft.ts";
import { textIn } from "../../edits/splices.ts";
import type { Attempt } from "../../protection/protection.ts";
import type { Request } from "../read.ts";

/**
 * Why a message is kept, which decides how long it is once the window is full. `held` never goes. `instructions`
 * are steps whose results have some, and `answers` include the reports of tools such as `task`.
 */
export type Kept = Record<"held" | "instructions" | "prompts" | "answers", TrackedMessage[]>;

/** `messages` are those of the run that are still sent. `keepers` has the calls that strategies want left alone. */
export function keptMessages(
  { protection }: Request,
  draft: Draft,
  messages: readonly TrackedMessage[],
  { by, keepers }: { by: string; keepers: ReadonlyMap<string, string> },
): Kept {
  const isOutdated = outdatedIn(draft);
  const prompts = draft.messages.filter((message) => message.words === "prompts");
  const ends = [draft.messages[0], prompts[0], prompts.at(-1)];
  const reasonToKeep = (message: TrackedMessage): keyof Kept | undefined => {
    const isProtectedFrom = (action: Attempt["action"]): boolean =>
      message.calls.some(
        (call) => keepers.has(call.key) || protection(call, { by, action, isOutdated: isOutdated(call) }),
      );
    const words = message.words;
    if (!words && !message.source.isSummary && !isProtectedFrom("fold")) return undefined;
    if (ends.includes(message) || message.source.isSummary || isProtectedFrom("foldWords")) return "held";
    const instructs = message.calls.some((call) => call.facts.instructions && !isOutdated(call));
    return words ?? (instructs ? "instructions" : "answers");
  };
  const kept: Kept = { held: [], instructions: [], prompts: [], answers: [] };
  for (const message of messages) {
    const reason = reasonToKeep(message);
    if (reason) kept[reason].push(message);
  }
  return kept;
}

/** Whether another call says the same: an earlier one with the same instructions, or else a later one of its tool. */
function outdatedIn({ calls }: Draft): (call: TrackedCall) => boolean {
  const firstWith = new Map<string, TrackedCall>();
  const latestOf = new Map<string, TrackedCall>();
  for (const call of calls) {
    if (call.facts.instructions) firstWith.getOrInsert(instructionsOf(call), call);
    if (!call.facts.failed) latestOf.set(call.source.tool, call);
  }
  return (call) =>
    (call.facts.instructions ? firstWith.get(instructionsOf(call)) : latestOf.get(call.source.tool)) !== call;
}

const knownInstructions = new WeakMap<TrackedCall, string>();

export function instructionsOf(call: TrackedCall): string {
  return knownInstructions.getOrInsertComputed(call, ({ source, facts }) =>
    facts.instructions ? textIn(source.result.split("\n"), facts.instructions) : "",
  );
}
