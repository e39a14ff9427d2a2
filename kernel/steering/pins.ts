import { nameResult, selectCalls, type NamedResult, type Skip } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { Draft } from "../edits/draft.ts";
import { tokensSavedBy } from "../edits/edit.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Request } from "../pipeline/read.ts";
import { scaleOf, UNCALIBRATED } from "../planning/calibration.ts";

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
export function pin(request: Request, ledger: Ledger, ids: readonly string[] | "all"): Pinning {
  const { pins, orders, lastHandle, request: latest } = ledger.state;
  const draft = new Draft(request);
  const isPruned = (call: TrackedCall): boolean => draft.changesOf(call).length > 0;
  const ordered = new Set(orders.map(({ handle }) => handle));
  const { calls, skipped } =
    ids === "all"
      ? { calls: draft.calls.filter((call) => isPruned(call) || ordered.has(call.handle)), skipped: [] }
      : selectCalls(request.history, lastHandle, ids);

  const pinned = new Set([...pins, ...calls.map(({ handle }) => handle)]);
  if (calls.length > 0)
    ledger.commitOrThrow({ pins: [...pinned], orders: orders.filter(({ handle }) => !pinned.has(handle)) });

  const scale = scaleOf(latest?.calibration ?? UNCALIBRATED);
  const pruned = calls.filter(isPruned);
  const { openReasoningEnd } = draft;
  return {
    restored: pruned.map((call) => nameResult(call, tokensSavedBy(draft.editOf(call)) * scale)),
    awaitsTurnEnd: pruned.some(({ message }) => message.index < openReasoningEnd),
    kept: calls.filter((call) => !isPruned(call)).map(({ handle }) => handle),
    skipped,
  };
}

export function unpin({ history }: Request, ledger: Ledger, ids: readonly string[] | "all"): Unpinning {
  const pins = new Set(ledger.state.pins);
  const { calls, skipped } = selectCalls(history, ledger.state.lastHandle, ids === "all" ? [] : ids);
  const unpinned: number[] = [];
  for (const handle of ids === "all" ? [...pins] : calls.map((call) => call.handle)) {
    if (pins.delete(handle)) unpinned.push(handle);
    else skipped.push({ id: handle, reason: "not pinned" });
  }
  if (unpinned.length > 0) ledger.commitOrThrow({ pins: [...pins] });
  return { unpinned, skipped };
}
