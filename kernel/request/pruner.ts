import type { Logger } from "pino";
import type { Outgoing } from "../conversation/conversation.ts";
import { stateOf, tokensSavedBy } from "../edits/edit.ts";
import { mend } from "../edits/mend.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { PrunedCall } from "../host.ts";
import type { Order } from "../ledger/entry.ts";
import type { Statistics } from "../ledger/statistics.ts";
import type { Notifier } from "../notifier.ts";
import type { Account } from "../planning/accounts.ts";
import { DeadlineError } from "../support/deadline.ts";
import { messageOf } from "../support/errors.ts";
import { timeSlice } from "../support/time-slice.ts";
import { keepBacklog } from "./backlog.ts";
import type { Waiting } from "./candidates.ts";
import { reachOf, toEntry } from "./consequences.ts";
import { nudge } from "./nudge.ts";
import { isShorter, withChange } from "./offers.ts";
import { outgoing } from "./outgoing.ts";
import { recordRequest } from "./record-request.ts";
import { repair } from "./repair.ts";
import { review, type Review } from "./review.ts";
import { resurvey, survey, type Survey } from "./survey.ts";
import { callWithHandle, type Visit } from "./visit.ts";

export interface PreparedRequest extends Outgoing {
  /** The modelled bill. Absent for a request that we leave alone. */
  readonly account?: Account;
  /** Why the cache is warm or not, and what the planner made of it. */
  readonly cache?: { readonly state: "warm" | "cold" | "none"; readonly reason: string };
}

interface Decision {
  readonly sized: Survey;
  readonly nudged: boolean;
  readonly pruned: readonly PrunedCall[];
  readonly shortened: readonly PrunedCall[];
}

/** Takes one request down the whole road: repair, scan, protect, plan, store, send. */
export class Pruner {
  constructor(
    private readonly statistics: Statistics,
    private readonly notifier: Notifier,
    private readonly log: Logger,
  ) {}

  /** If the scan fails or is late, the request goes out with the decisions already made. */
  async prepare(visit: Visit): Promise<PreparedRequest> {
    const { ledger, history } = visit;
    history.releaseAbsent();
    const repairedAt = await repair(visit);
    const decision = await this.decide(visit, repairedAt).catch((error: unknown) =>
      this.report(visit, error),
    );
    const { sized, nudged, pruned, shortened } = decision ?? (await noDecision(visit, repairedAt));
    const sent = await recordRequest(visit, {
      sized,
      nudged,
      pruned: pruned.length,
      shortened: shortened.length,
    });
    this.statistics.update(visit.name, ledger.state.totals);
    const edited = await outgoing(visit, (call) => ledger.editOf(call));
    return { ...edited, ...sent };
  }

  /** Returns nothing if the decision could not be stored, and so was not taken. */
  private async decide(visit: Visit, repairedAt: number | undefined): Promise<Decision | undefined> {
    const { id: sessionId, history, ledger } = visit;
    const reviewed = await review(visit, this.log, repairedAt);
    const { edits, plan, waiting } = reviewed;
    this.log.debug(
      { sessionId, waiting: waiting.length, batch: plan.batch.length, reason: plan.reason },
      "planned",
    );

    await timeSlice.giveWay();
    const fresh = [...edits.changed.keys()];
    const nudged = plan.batch.length === 0 && reviewed.errors.length === 0 && (await nudge(visit, reviewed));
    const pruned = await applyBatch(visit, reviewed);
    if (pruned.length > 0) await mend(history, edits);
    const shortened = fresh.filter((call) => stateOf(edits.changesOf(call)) === "shortened");

    await timeSlice.giveWay();
    const batch = new Set(plan.batch);
    const batchCalls = new Set(plan.batch.map(({ call }) => call));
    const orders = ledger.state.orders.filter((order) => isOpen(visit, edits, batchCalls, order));
    const { changedAt, invalidFrom } = reachOf(visit, edits);
    if (!(await store(visit, edits, invalidFrom, orders))) return undefined;

    keepBacklog(
      visit,
      waiting.filter((candidate) => !batch.has(candidate)),
    );
    const sized = await resurvey(visit, reviewed, edits, changedAt);
    const outcome = { pruned, shortened: shortened.map((call) => describeShortening(visit, reviewed, call)) };
    this.announce(sessionId, plan.reason, outcome);
    return { ...outcome, nudged, sized };
  }

  private announce(sessionId: string, why: string, outcome: Pick<Decision, "pruned" | "shortened">): void {
    for (const [action, calls] of Object.entries(outcome)) {
      for (const { handle, by, reason, tokens } of calls)
        this.log.debug({ sessionId, handle, by, reason, tokens }, action);
    }
    if (outcome.pruned.length + outcome.shortened.length > 0)
      this.notifier.send({ kind: "prune", sessionId, reason: why, ...outcome });
  }

  private report({ id: sessionId }: Visit, error: unknown): undefined {
    const isLate = error instanceof DeadlineError;
    if (!isLate) this.log.warn({ sessionId, err: error }, "the scan failed");
    this.notifier.problem({
      sessionId,
      message: `A request went out without new pruning, because ${isLate ? "" : "of an error: "}${messageOf(error)}.`,
      cause: "a request went out without new pruning",
    });
    return undefined;
  }
}

async function noDecision(visit: Visit, repairedAt: number | undefined): Promise<Decision> {
  return { sized: await survey(visit, repairedAt), nudged: false, pruned: [], shortened: [] };
}

async function applyBatch({ ledger }: Visit, { edits, plan }: Review): Promise<PrunedCall[]> {
  const applied: Waiting[] = [];
  for (const candidate of plan.batch) {
    const edit = withChange(edits, candidate.call, candidate.change);
    if (isShorter(edits, candidate.call, edit)) {
      edits.set(candidate.call, edit);
      applied.push(candidate);
    }
    if (timeSlice.isOver) await timeSlice.giveWay();
  }
  const notes = new Map(ledger.state.orders.map(({ handle, summary }) => [handle, summary]));
  return timeSlice.map(applied, ({ call, change: { by, reason }, tokens }) => ({
    handle: ledger.handleOf(call),
    label: call.facts.label,
    tokens: Math.round(tokens),
    by,
    reason,
    notes: notes.get(ledger.handleOf(call)),
  }));
}

/** Says whether all is stored. The originals go first, so that no marker offers what recall could not give. */
async function store(
  visit: Visit,
  edits: PendingEdits,
  invalidFrom: number,
  orders: readonly Order[],
): Promise<boolean> {
  const { ledger, originals } = visit;
  if (edits.changed.size === 0 && orders.length === ledger.state.orders.length) return true;
  const isFirstCut = (call: TrackedCall): boolean =>
    edits.changesOf(call).length > 0 && !ledger.editOf(call)?.changes.length;
  if (originals && !(await originals.keep([...edits.changed.keys()].filter(isFirstCut)))) return false;
  return ledger.commit({ ...(await toEntry(visit, edits, invalidFrom)), orders });
}

function describeShortening({ ledger }: Visit, { edits, scale }: Review, call: TrackedCall): PrunedCall {
  const { by, reason } = edits.changesOf(call)[0]!;
  const tokens = Math.round(tokensSavedBy(edits.of(call)) * scale);
  return { handle: ledger.handleOf(call), label: call.facts.label, tokens, by, reason };
}

/** An order stays until it is carried out, undone, or its call is gone. */
function isOpen(
  visit: Visit,
  edits: PendingEdits,
  batchCalls: ReadonlySet<TrackedCall>,
  { handle, basis }: Order,
): boolean {
  const call = callWithHandle(visit, handle);
  if (!call || (basis && !visit.history.message(basis))) return false;
  return stateOf(edits.changesOf(call)) !== "removed" && !batchCalls.has(call);
}
