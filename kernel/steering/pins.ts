import { nameResult, selectCalls, type NamedResult, type Skip } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { Draft } from "../edits/draft.ts";
import { tokensSavedBy } from "../edits/edit.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Request } from "../pipeline/read.ts";
import { stepsThatFit } from "../pipeline/unfold.ts";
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

/** A pinned call is protected, so the next request undoes its edit. `all` is what is pruned or ordered, but not folded. */
export function pin(request: Request, ledger: Ledger, ids: readonly string[] | "all"): Pinning {
  const { pins, orders, lastHandle, request: latest } = ledger.state;
  const draft = new Draft(request);
  const isPruned = (call: TrackedCall): boolean =>
    draft.isFolded(call.message) || draft.changesOf(call).length > 0;
  const ordered = new Set(orders.map(({ handle }) => handle));
  const { calls: named, skipped } =
    ids === "all"
      ? {
          calls: draft.calls.filter((call) => isPruned(call) || ordered.has(call.handle)),
          skipped: [] as Skip[],
        }
      : selectCalls(request.history, lastHandle, ids);

  const steps = [...new Set(named.map(({ message }) => message))].filter((message) =>
    draft.isFolded(message),
  );
  const fitting = new Set(stepsThatFit(request, draft, steps));
  const calls = named.filter(({ message, handle }) => {
    const fits = !draft.isFolded(message) || fitting.has(message);
    if (!fits) skipped.push({ id: handle, reason: "folded, and no room for it in the window" });
    return fits;
  });

  const pinned = new Set([...pins, ...calls.map(({ handle }) => handle)]);
  if (calls.length > 0)
    ledger.commitOrThrow({ pins: [...pinned], orders: orders.filter(({ handle }) => !pinned.has(handle)) });

  const scale = scaleOf(latest?.calibration ?? UNCALIBRATED);
  const pruned = calls.filter(isPruned);
  const { openReasoningEnd } = draft;
  return {
    restored: pruned.map((call) =>
      nameResult(
        call,
        (draft.isFolded(call.message)
          ? call.inputTokens + call.resultTokens
          : tokensSavedBy(draft.editOf(call))) * scale,
      ),
    ),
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
