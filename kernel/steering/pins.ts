import { tokensSavedBy } from "../edits/edit.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { scaleOf, UNCALIBRATED } from "../planning/calibration.ts";
import { openReasoningEnd } from "../request/bound-reasoning.ts";
import type { Visit } from "../request/visit.ts";
import { store } from "./access.ts";
import { nameResult, selectCalls, type NamedResult, type Skip } from "./handles.ts";

export interface Pinning {
  /** Pruned results that come back, with the tokens that each adds. */
  readonly restored: readonly NamedResult[];
  /** True when some come back only after the open turn, whose reasoning an edit would cost. */
  readonly awaitsTurnEnd: boolean;
  /** Results that were whole, and now stay so. */
  readonly kept: readonly number[];
  readonly skipped: readonly Skip[];
}

export interface Unpinning {
  readonly unpinned: readonly number[];
  readonly skipped: readonly Skip[];
}

/** A pinned call is protected, so the next request undoes its edit. `all` is what is pruned or ordered. */
export async function pin(visit: Visit, ids: readonly string[] | "all"): Promise<Pinning> {
  const { history, ledger } = visit;
  const { pins, orders, request } = ledger.state;
  const isPruned = (call: TrackedCall): boolean => Boolean(ledger.editOf(call)?.changes.length);
  const ordered = new Set(orders.map(({ handle }) => handle));
  const isAffected = (call: TrackedCall): boolean => isPruned(call) || ordered.has(ledger.handleOf(call));
  const { calls, skipped } =
    ids === "all" ? { calls: history.calls.filter(isAffected), skipped: [] } : selectCalls(visit, ids);

  const pinned = new Set([...pins, ...calls.map((call) => ledger.handleOf(call))]);
  if (calls.length > 0)
    await store(visit, { pins: [...pinned], orders: orders.filter(({ handle }) => !pinned.has(handle)) });

  const scale = scaleOf(request?.calibration ?? UNCALIBRATED);
  const pruned = calls.filter(isPruned);
  const restorableFrom = openReasoningEnd(visit);
  return {
    restored: pruned.map((call) => nameResult(visit, call, tokensSavedBy(ledger.editOf(call)) * scale)),
    awaitsTurnEnd: pruned.some(({ message }) => message.index < restorableFrom),
    kept: calls.filter((call) => !isPruned(call)).map((call) => ledger.handleOf(call)),
    skipped,
  };
}

export async function unpin(visit: Visit, ids: readonly string[] | "all"): Promise<Unpinning> {
  const { ledger } = visit;
  const pins = new Set(ledger.state.pins);
  const { calls, skipped } = selectCalls(visit, ids === "all" ? [] : ids);
  const unpinned: number[] = [];
  for (const handle of ids === "all" ? [...pins] : calls.map((call) => ledger.handleOf(call))) {
    if (pins.delete(handle)) unpinned.push(handle);
    else skipped.push({ id: handle, reason: "not pinned" });
  }
  if (unpinned.length > 0) await store(visit, { pins: [...pins] });
  return { unpinned, skipped };
}
