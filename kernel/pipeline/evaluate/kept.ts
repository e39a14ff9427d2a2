/** Which messages of a run a fold leaves in the request, whole and word for word. */
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import type { TrackedMessage } from "../../conversation/tracked-message.ts";
import type { Draft } from "../../edits/draft.ts";
import { textIn } from "../../edits/splices.ts";
import { KEPT_KINDS, type KeptKind } from "../../protection/protection.ts";
import type { Request } from "../read.ts";

/** By why they are kept, which decides for how long once the window is full. `held` never go. */
export type Kept = Record<"held" | KeptKind, TrackedMessage[]>;

/** `messages` are those of the run that are still sent. `keepers` has the calls that strategies want left alone. */
export function keptMessages(
  { protection }: Request,
  draft: Draft,
  messages: readonly TrackedMessage[],
  { by, keepers }: { by: string; keepers: ReadonlyMap<string, string> },
): Kept {
  const latestOf = new Map(
    draft.calls.flatMap((call) => (call.facts.failed ? [] : [[call.source.tool, call]])),
  );
  const carriers = carriersOfInstructions(draft, messages);
  const prompts = draft.messages.filter(({ words }) => words === "prompts");
  // The longest instructions are the likeliest to be the project's rules.
  const held = new Set([draft.messages[0], prompts[0], prompts.at(-1), longestOf(carriers)?.message]);

  const stays = (message: TrackedMessage, givesUp: readonly KeptKind[]): boolean =>
    (message.words !== undefined && !givesUp.includes(message.words)) ||
    message.calls.some((call) => {
      const standing = {
        hasSuccessor: latestOf.get(call.source.tool) !== call,
        hasTwin: !carriers.has(call),
      };
      return keepers.has(call.key) || protection(call, { by, action: "fold", givesUp, ...standing });
    });
  const kept: Kept = { held: [], answers: [], instructions: [], prompts: [] };
  for (const message of messages) {
    if (message.source.isSummary) kept.held.push(message);
    else if (stays(message, [])) {
      const goesWith = KEPT_KINDS.find((_, at) => !stays(message, KEPT_KINDS.slice(0, at + 1)));
      kept[goesWith && !held.has(message) ? goesWith : "held"].push(message);
    }
  }
  return kept;
}

/** For each text of instructions, the call in the smallest step that has it. */
function carriersOfInstructions(draft: Draft, messages: readonly TrackedMessage[]): Set<TrackedCall> {
  const carriers = new Map<string, TrackedCall>();
  for (const call of messages.flatMap(({ calls }) => calls.filter(({ facts }) => facts.instructions))) {
    const rival = carriers.get(instructionsOf(call));
    if (!rival || draft.tokensOf(call.message) <= draft.tokensOf(rival.message))
      carriers.set(instructionsOf(call), call);
  }
  return new Set(carriers.values());
}

function longestOf(carriers: ReadonlySet<TrackedCall>): TrackedCall | undefined {
  return [...carriers].sort((a, b) => instructionsOf(b).length - instructionsOf(a).length)[0];
}

const knownInstructions = new WeakMap<TrackedCall, string>();

export function instructionsOf(call: TrackedCall): string {
  return knownInstructions.getOrInsertComputed(call, ({ source, facts }) =>
    facts.instructions ? textIn(source.result.split("\n"), facts.instructions) : "",
  );
}
