/** A pinned call is protected, so the next request undoes its edit or brings its step back from a fold. */
import { GLOB_LIMITS, isWithinLimits } from "../config/globs.ts";
import { nameResult, selectCalls, type NamedResult, type Skip } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { Draft } from "../edits/draft.ts";
import { tokensSavedBy } from "../edits/edit.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Request } from "../pipeline/read.ts";
import { roomToRestore, stepsThatFit } from "../pipeline/unfold.ts";
import { scaleOf, UNCALIBRATED } from "../planning/calibration.ts";
import { matchCalls } from "../protection/file-patterns.ts";

export interface Pinning {
  /** Pruned or folded results that come back, with the tokens that each adds. */
  readonly restored: readonly NamedResult[];
  /** The other calls of the folded steps that come back. */
  readonly alongside: readonly number[];
  /** True when some come back only after the open turn, whose reasoning an edit would cost. */
  readonly awaitsTurnEnd: boolean;
  /** Those that were named by id and are now pinned. */
  readonly pinned: readonly number[];
  /** Each with the calls that name such a file so far. */
  readonly files: readonly { readonly pattern: string; readonly handles: readonly number[] }[];
  /** Those that stay folded, because the window has no room for them. */
  readonly withoutRoom: readonly number[];
  /** True when the pruned results that come back leave the work too little room. */
  readonly isCrowded: boolean;
  readonly skipped: readonly Skip[];
}

export interface Unpinning {
  readonly unpinned: readonly number[];
  readonly files: readonly string[];
  readonly skipped: readonly Skip[];
}

/** `all` is what is pruned or ordered to go, and what is folded if all of that fits. */
export function pin(
  request: Request,
  ledger: Ledger,
  ids: readonly string[] | "all",
  patterns: readonly string[],
): Pinning {
  const { history, directory } = request;
  const { pins, pinnedFiles, orders, lastHandle, request: latest } = ledger.state;
  const draft = new Draft(request);
  const isFolded = ({ message }: TrackedCall): boolean => draft.isFolded(message);
  const isPruned = (call: TrackedCall): boolean => isFolded(call) || draft.changesOf(call).length > 0;
  const ordered = new Set(orders.map(({ handle }) => handle));
  const { calls: named, skipped } =
    ids === "all"
      ? {
          calls: history.unpackAllCalls().filter((call) => isPruned(call) || ordered.has(call.handle)),
          skipped: [],
        }
      : selectCalls(history, lastHandle, ids);
  const files = [...new Set(patterns)].map((pattern) => {
    if (!isWithinLimits(pattern)) throw new Error(`A pattern may have ${GLOB_LIMITS}.`);
    return { pattern, calls: history.unpackAllCalls().filter(matchCalls([pattern], directory)) };
  });

  const wanted = [...new Set([...named, ...files.flatMap(({ calls }) => calls)])];
  const steps = new Set(wanted.filter(isFolded).map(({ message }) => message));
  const fitting = fittingSteps(request, steps, new Set(wanted));
  if (ids === "all" && fitting.size < steps.size) fitting.clear();
  const hasRoom = (call: TrackedCall): boolean => !isFolded(call) || fitting.has(call.message);

  const pinned = handlesOf(named.filter(hasRoom));
  const protectedNow = new Set(handlesOf(wanted));
  if (pinned.length + files.length > 0) {
    ledger.commitOrThrow({
      pins: [...new Set([...pins, ...pinned])],
      pinnedFiles: [...new Set([...pinnedFiles, ...files.map(({ pattern }) => pattern)])],
      orders: orders.filter(({ handle }) => !protectedNow.has(handle)),
    });
  }

  const scale = scaleOf(latest?.calibration ?? UNCALIBRATED);
  const tokensOf = (call: TrackedCall): number =>
    isFolded(call)
      ? scale * (call.inputTokens + call.resultTokens)
      : (draft.editOf(call)?.scale ?? scale) * tokensSavedBy(draft.editOf(call));
  const restored = wanted.filter((call) => isPruned(call) && hasRoom(call));
  const { openReasoningEnd } = draft;
  return {
    restored: restored.map((call) => nameResult(call, tokensOf(call))),
    alongside: handlesOf([...fitting].flatMap(({ calls }) => calls)).filter(
      (each) => !protectedNow.has(each),
    ),
    awaitsTurnEnd: restored.some(({ message }) => message.index < openReasoningEnd),
    pinned,
    files: files.map(({ pattern, calls }) => ({ pattern, handles: handlesOf(calls) })),
    isCrowded: restored.length > 0 && roomToRestore(request, new Set(wanted)) < 0,
    withoutRoom: handlesOf(wanted.filter((call) => !hasRoom(call))),
    skipped,
  };
}

/** A path also lifts the pins of the calls that name it. */
export function unpin(
  { history, directory }: Request,
  ledger: Ledger,
  ids: readonly string[] | "all",
  patterns: readonly string[],
): Unpinning {
  const { pins, pinnedFiles, lastHandle } = ledger.state;
  const files = ids === "all" ? pinnedFiles : patterns;
  const { calls, skipped } = selectCalls(history, lastHandle, ids === "all" ? [] : ids);
  const lifted = pinnedFiles.filter((pattern) => files.some((file) => isSamePattern(file, pattern)));
  const staying = pinnedFiles.filter((pattern) => !lifted.includes(pattern));
  const unpinned = new Set(ids === "all" ? pins : []);

  const lift = (id: Skip["id"], named: readonly TrackedCall[], wasPinned: boolean): void => {
    const own = handlesOf(named).filter((handle) => pins.has(handle));
    for (const handle of own) unpinned.add(handle);
    const other = staying.find((pattern) => named.some(matchCalls([pattern], directory)));
    if (other) skipped.push({ id, reason: `still pinned as ${other}` });
    else if (own.length === 0 && !wasPinned) skipped.push({ id, reason: "not pinned" });
  };
  for (const call of calls) lift(call.handle, [call], matchCalls(lifted, directory)(call));
  for (const file of files) {
    const wasPinned = lifted.some((pattern) => isSamePattern(file, pattern));
    lift(
      file,
      isWithinLimits(file) ? history.unpackAllCalls().filter(matchCalls([file], directory)) : [],
      wasPinned,
    );
  }

  if (unpinned.size + lifted.length > 0)
    ledger.commitOrThrow({ pins: [...pins.difference(unpinned)], pinnedFiles: staying });
  return { unpinned: [...unpinned], files: lifted, skipped };
}

/** The steps that are to come back already have the first claim on the room. */
function fittingSteps(
  request: Request,
  steps: Set<TrackedMessage>,
  pinning: Set<TrackedCall>,
): Set<TrackedMessage> {
  const added = [...steps.difference(new Set(request.unfolding))].sort((a, b) => a.index - b.index);
  return steps.intersection(new Set(stepsThatFit(request, [...added, ...request.unfolding], pinning)));
}

function isSamePattern(a: string, b: string): boolean {
  const plain = (pattern: string): string => pattern.normalize().replaceAll(/^\.\/|\/$/g, "");
  return plain(a) === plain(b);
}

function handlesOf(calls: readonly TrackedCall[]): number[] {
  return calls.map(({ handle }) => handle);
}
