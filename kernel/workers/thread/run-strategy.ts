import type { CallProposal, Measured } from "../protocol.ts";
import type { Proposal, Snapshot, Strategy, ToolCall } from "../../strategy-api.ts";
import { sameItems } from "../../support/objects.ts";
import { checkProposal } from "./check-proposal.ts";
import { measure } from "./measure.ts";
import type { Mirror } from "./mirror.ts";
import { describeThrow } from "./plain-text.ts";
import { withoutTimers } from "./timers.ts";

/** Far more than any history could need; it bounds what a runaway strategy sends to the host thread. */
const MAX_PROPOSALS_PER_CALL = 4;

/** A waiting proposal comes again with every request, and is checked and measured only when it changes. */
const latest = new WeakMap<
  ToolCall,
  Map<string, { readonly parts: unknown[]; readonly measured: Measured }>
>();

/** Throws an error that says what the strategy threw, or what is wrong with its answer. */
export function runStrategy(
  strategy: Strategy,
  options: Record<string, unknown>,
  snapshot: Snapshot,
  mirror: Mirror,
): Measured[] {
  const most = Math.max(snapshot.calls.length, snapshot.steps.length) * MAX_PROPOSALS_PER_CALL;
  const answer: unknown = propose(strategy, snapshot, options);
  if (answer instanceof Promise) {
    // Left alone, its rejection would be an unhandled one.
    answer.catch(() => undefined);
    throw new Error("propose must return its list at once, not a promise");
  }
  if (!Array.isArray(answer)) throw new Error("propose must return a list of proposals");
  if (answer.length > most) throw new Error(`more than ${MAX_PROPOSALS_PER_CALL} proposals per call`);
  return Array.from(answer, (value) => checkAndMeasure(value, strategy.name, mirror));
}

function propose(strategy: Strategy, snapshot: Snapshot, options: Record<string, unknown>): unknown {
  try {
    return withoutTimers(() => strategy.propose(snapshot, options));
  } catch (error) {
    throw new Error(describeThrow(error), { cause: error });
  }
}

function checkAndMeasure(value: unknown, strategy: string, mirror: Mirror): Measured {
  if ((value as Proposal | undefined)?.action === "fold") {
    // What a fold saves depends on what protection leaves of it, which only the host thread knows.
    return { strategy, proposal: checkProposal(value, () => undefined, mirror.steps), saved: 0 };
  }
  // `overdue` grows with every step and does not affect the size.
  const { overdue, ...stable } = { ...(value as CallProposal & { overdue?: number }) };
  const call = mirror.call(stable.call);
  const slot = `${strategy} ${stable.action}`;
  const parts: unknown[] = [];
  addParts(parts, stable);
  const known = call && latest.get(call)?.get(slot);
  const isSame = known !== undefined && sameItems(known.parts, parts);
  if (isSame && (overdue === undefined || Number.isFinite(overdue))) {
    return withOverdue(known.measured, overdue);
  }

  const proposal = checkProposal(value, (id) => mirror.call(id), []) as CallProposal;
  const measured = { strategy, proposal, ...measure(proposal, call!) };
  latest.getOrInsertComputed(call!, () => new Map()).set(slot, { parts, measured });
  return withOverdue(measured, overdue);
}

const [START, END] = [Symbol(), Symbol()];

/** Its keys and plain values, in order. Strings stay the same objects, so comparing them again takes no time. */
function addParts(parts: unknown[], value: unknown): void {
  if (typeof value !== "object" || value === null) return void parts.push(value);
  parts.push(START);
  for (const key of Object.keys(value)) {
    parts.push(key);
    addParts(parts, (value as Record<string, unknown>)[key]);
  }
  parts.push(END);
}

function withOverdue(measured: Measured, overdue: number | undefined): Measured {
  const { proposal } = measured;
  const canWait = proposal.action === "remove" || proposal.action === "omitArguments";
  return canWait ? { ...measured, proposal: { ...proposal, overdue } } : measured;
}
