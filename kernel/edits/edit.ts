import type { LineRange, Place, Shown } from "../strategy-api.ts";
import { estimateTokens } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";

/** All that is done to one call. It holds every character that we add, so it renders the same for ever. */
export interface Edit {
  /** Of the call as it was. The edit fits no other content. */
  readonly fingerprint: string;
  readonly changes: readonly Change[];
  /** The last line, which starts with the call's handle. */
  readonly trailer: string;
  /** A line that asks the model to prune. */
  readonly nudge?: string | undefined;
  /** The provider's tokens per token of ours when it was stored, so that the user is always told the same saving. */
  readonly scale?: number | undefined;
}

export interface Change {
  /** `trim`: lines lose their noise. `gap`: some lines go. `removal`: the result goes. `omission`: arguments go. */
  readonly kind: "trim" | "gap" | "removal" | "omission";
  /** A strategy's name, or `discard`, `extract` or `sweep`. */
  readonly by: string;
  readonly reason: string;
  /** Tokens saved against the original, before the trailer. */
  readonly saved: number;
  readonly splices: readonly Splice[];
  readonly omitted?: readonly string[];
  readonly dropsAttachments?: boolean;
  readonly pointer?: Pointer;
  /** The id of a later message without which this change makes no sense. */
  readonly basis?: string | undefined;
}

/** Lines of the original and the text that takes their place, if any. */
export interface Splice extends LineRange {
  readonly text?: string;
}

export type Pointer = Place & { readonly fingerprint: string };

/** Negative for an edit that only adds a handle. */
export function tokensSavedBy(edit: Edit | undefined): number {
  if (!edit) return 0;
  let tokens = -estimateTokens(edit.trailer) - estimateTokens(edit.nudge ?? "");
  for (const { saved } of edit.changes) tokens += saved;
  return tokens;
}

export function stateOf(changes: readonly Change[] = []): Shown["state"] {
  if (changes.some(({ kind }) => kind === "removal")) return "removed";
  return changes.some(({ kind }) => kind !== "omission") ? "shortened" : "whole";
}

/** True for an edit of an old call, as against the shortening of a fresh one. */
export function isPruned(changes: readonly Change[]): boolean {
  return changes.some(({ kind }) => kind === "removal" || kind === "omission");
}

/** The one that saves most, of at least one. */
export function mainChangeOf(changes: readonly Change[]): Change {
  return changes.reduce((a, b) => (b.saved > a.saved ? b : a));
}

export function hiddenLines(changes: readonly Change[] = []): LineRange[] {
  return changes
    .flatMap(({ kind, splices }) => (kind === "trim" ? [] : splices))
    .filter(({ start, end }) => start < end)
    .map(({ start, end }) => ({ start, end }))
    .sort((a, b) => a.start - b.start);
}

export function omittedArguments(changes: readonly Change[] = []): string[] {
  return changes.flatMap((change) => change.omitted ?? []);
}

export function resultTokensAfter(edit: Edit | undefined, resultTokens: number): number {
  return resultTokens - sum(edit?.changes ?? [], ({ kind, saved }) => (kind === "omission" ? 0 : saved));
}

export function shownAfter(edit: Edit | undefined, resultTokens: number): Shown {
  const changes = edit?.changes ?? [];
  return {
    state: stateOf(changes),
    tokens: resultTokensAfter(edit, resultTokens),
    hidden: hiddenLines(changes),
    pointsTo: [...new Set(changes.flatMap(({ pointer }) => pointer?.call ?? []))],
    omittedArguments: omittedArguments(changes),
  };
}
