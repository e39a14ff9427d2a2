/** Which fresh results may point to text that is shown already. */
import type { FileRead, ToolCall } from "../../kernel/strategy-api.ts";
import { memoize } from "./memoize.ts";
import { covers, purposeOf } from "./repeats.ts";

/** What the results of one step had pointers for. */
interface Pointed {
  readonly purposes: Set<string>;
  /** For each file, from the first line that any of them read to the last. */
  readonly reads: Map<string, FileRead>;
}

/** A result may not when the agent has signalled that it needs the text in front of it. */
export function allowedToPoint(calls: readonly ToolCall[]): Set<ToolCall> {
  const allowed = new Set<ToolCall>();
  const stepsBefore = new Set(calls.filter(({ fresh }) => fresh).map(({ age }) => age + 1));
  if (stepsBefore.size === 0) return allowed;

  const pointedAt = new Map<number, Pointed>();
  const failedToEdit = new Set<string>();
  for (const call of calls) {
    const { kind, reads, changes, failed } = call.facts;
    if (call.fresh && kind !== "recall" && !quotesMarker(call)) {
      const pointed = pointedAt.get(call.age + 1);
      const isNeeded =
        (pointed && asksAgain(call, pointed)) || reads.some(({ path }) => failedToEdit.has(path));
      if (!isNeeded) allowed.add(call);
    }
    if (kind === "edit" || kind === "write") {
      for (const path of changes) {
        if (failed) failedToEdit.add(path);
        else failedToEdit.delete(path);
      }
    }
    if (call.shown.pointsTo.length > 0 && stepsBefore.has(call.age)) {
      pointedAt.set(call.age, withCall(call, pointedAt.get(call.age)));
    }
  }
  return allowed;
}

/** The model could not tell such a line of the tool's from one of ours. */
export const quotesMarker = memoize(
  ({ text }: ToolCall): boolean => text.startsWith("[dcp") || text.includes("\n[dcp"),
);

function asksAgain(call: ToolCall, { purposes, reads }: Pointed): boolean {
  return (
    purposes.has(purposeOf(call)) ||
    call.facts.reads.some((inner) => {
      const outer = reads.get(inner.path);
      return outer && covers(outer, inner);
    })
  );
}

function withCall(call: ToolCall, pointed: Pointed = { purposes: new Set(), reads: new Map() }): Pointed {
  pointed.purposes.add(purposeOf(call));
  for (const read of call.facts.reads)
    pointed.reads.set(read.path, around(read, pointed.reads.get(read.path)));
  return pointed;
}

function around(a: FileRead, b = a): FileRead {
  const span =
    a.span && b.span
      ? { first: Math.min(a.span.first, b.span.first), last: Math.max(a.span.last, b.span.last) }
      : (a.span ?? b.span);
  return { path: a.path, whole: a.whole || b.whole, span };
}
