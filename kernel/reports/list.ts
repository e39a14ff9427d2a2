import { tokensSavedBy } from "../edits/edit.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { PrunedCall } from "../host.ts";
import type { Waiting } from "../request/candidates.ts";
import { isComingBack, type Visit } from "../request/visit.ts";
import { nameResult } from "../steering/handles.ts";
import type { Preview } from "../steering/preview.ts";

/** The session's edits, oldest call first, each with the tokens that it saves. */
export interface ListReport {
  readonly pruned: readonly PrunedCall[];
  /** Pruned, and since restored or protected. */
  readonly comingBack: readonly PrunedCall[];
  /** These go with the next request. */
  readonly next: readonly PrunedCall[];
  readonly waiting: readonly PrunedCall[];
  /** Why `next` goes now or, if it is empty, why everything waits. */
  readonly reason: string;
  readonly pinned: readonly number[];
}

export async function listReport(visit: Visit, { withOrders, scale }: Preview): Promise<ListReport> {
  const { history, ledger } = visit;
  const { waiting, plan } = await withOrders(ledger.state.orders);
  const applied = (call: TrackedCall): PrunedCall => {
    const edit = ledger.editOf(call)!;
    const { by, reason } = edit.changes.reduce((a, b) => (b.saved > a.saved ? b : a));
    return { ...nameResult(visit, call, tokensSavedBy(edit) * scale), by, reason };
  };
  const planned = ({ call, tokens, change: { by, reason } }: Waiting): PrunedCall => ({
    ...nameResult(visit, call, tokens),
    by,
    reason,
  });

  const edited = history.calls.filter((call) => ledger.editOf(call)?.changes.length);
  const batch = new Set(plan.batch);
  return {
    pruned: edited.filter((call) => !isComingBack(visit, call)).map(applied),
    comingBack: edited.filter((call) => isComingBack(visit, call)).map(applied),
    next: plan.batch.map(planned),
    waiting: waiting.filter((candidate) => !batch.has(candidate)).map(planned),
    reason: plan.reason,
    pinned: [...ledger.state.pins],
  };
}
