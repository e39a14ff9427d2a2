import type { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { LedgerState } from "../ledger/ledger-state.ts";
import {
  hiddenLines,
  omittedArguments,
  tokensSavedBy,
  type Change,
  type Edit,
  type Pointer,
} from "./edit.ts";
import type { SizeLimit } from "../planning/limits.ts";
import { sum } from "../support/sum.ts";
import { isRepeatable } from "../protection/protection.ts";
import { BLOCK_TOKENS, estimateTokens } from "../support/estimate.ts";
import type { Fold, Layout } from "./layout.ts";
import { trailer } from "./markers.ts";
import { overlap } from "./splices.ts";

const NO_CHANGES: readonly Change[] = [];

export interface DraftSource {
  readonly history: History;
  readonly ledger: LedgerState;
  /** False when the agent lacks the `recall` tool. */
  readonly canRecall: boolean;
  /** With the ledger's folds. */
  readonly layout: Layout;
  readonly sizeLimit: SizeLimit;
  /** Whether an edit before this message invalidates its reasoning. */
  bindsReasoning(message: TrackedMessage): boolean;
}

/**
 * The request as it would go out: the ledger's edits, with changes on top that are not stored yet.
 * Sizes are by our own count.
 */
export class Draft {
  /** `undefined` takes a call's edit away. */
  readonly changed = new Map<TrackedCall, Edit | undefined>();
  readonly losesReasoning = new Set<TrackedMessage>();
  readonly newFolds: Fold[] = [];
  layout: Layout;
  /** The first message that differs from the previous request through no edit of this draft. */
  differsFrom = Infinity;

  constructor(
    private readonly source: DraftSource,
    private readonly base?: Draft,
  ) {
    this.layout = (base ?? source).layout;
  }

  /** A draft on top of this one, which stays as it is. */
  next(): Draft {
    return new Draft(this.source, this);
  }

  /** Those that are sent. */
  get messages(): readonly TrackedMessage[] {
    return this.layout.messages;
  }

  get calls(): readonly TrackedCall[] {
    return this.layout.calls;
  }

  isFolded(message: TrackedMessage): boolean {
    return this.layout.foldOf(message) !== undefined;
  }

  fold(build: (serial: number) => Fold): void {
    const earlier = [...this.source.ledger.folds, ...(this.base?.newFolds ?? []), ...this.newFolds];
    const fold = build(1 + earlier.reduce((most, { serial }) => Math.max(most, serial), 0));
    this.newFolds.push(fold);
    this.layout = this.layout.with(fold);
  }

  editOf(call: TrackedCall): Edit | undefined {
    return this.changed.size > 0 && this.changed.has(call) ? this.changed.get(call) : this.editBefore(call);
  }

  changesOf(call: TrackedCall): readonly Change[] {
    return this.editOf(call)?.changes ?? NO_CHANGES;
  }

  /** The edit that a call would have with exactly these changes. */
  editWith(call: TrackedCall, changes: readonly Change[]): Edit {
    const wayBack = this.source.canRecall ? "recall" : isRepeatable(call.facts) ? "repeat" : undefined;
    const facts = { handle: call.handle, failed: call.facts.failed, wayBack } as const;
    const { fingerprint } = call;
    return { fingerprint, changes, trailer: trailer(changes, facts), nudge: this.editOf(call)?.nudge };
  }

  set(call: TrackedCall, edit: Edit | undefined): void {
    this.changed.set(call, edit);
  }

  /** True while the model can read what the pointer points to. */
  shows(pointer: Pointer): boolean {
    const target = this.source.history.call(pointer.call);
    if (target?.fingerprint !== pointer.fingerprint || this.isFolded(target.message)) return false;
    const changes = this.changesOf(target);
    return "argument" in pointer
      ? !omittedArguments(changes).includes(pointer.argument)
      : !hiddenLines(changes).some((range) => overlap(range, pointer));
  }

  /** The keys of the calls that results point to. */
  pointerTargets(): Set<string> {
    return new Set(
      this.calls.flatMap((call) => this.changesOf(call).flatMap(({ pointer }) => pointer?.call ?? [])),
    );
  }

  /** Undoes each pointer whose target is gone, and each prune that rests on a message that is gone. */
  undoDangling(): void {
    const stands = ({ pointer, basis }: Change): boolean =>
      (!pointer || this.shows(pointer)) && (!basis || this.source.history.message(basis) !== undefined);
    for (const call of this.calls) {
      const changes = this.changesOf(call);
      if (!changes.every(stands)) this.set(call, this.editWith(call, changes.filter(stands)));
    }
  }

  lacksReasoning(message: TrackedMessage): boolean {
    if (message.source.reasoning.length === 0) return false;
    if (this.losesReasoning.has(message)) return true;
    return this.base?.lacksReasoning(message) ?? this.source.ledger.withoutReasoning.has(message.id);
  }

  hasBoundReasoning(message: TrackedMessage): boolean {
    const hasReasoning = message.source.reasoning.length > 0 && !this.lacksReasoning(message);
    return hasReasoning && this.source.bindsReasoning(message);
  }

  /** The index of the open turn's last bound reasoning, or 0. An edit before it would cost that reasoning. */
  get openReasoningEnd(): number {
    const last = this.messages.findLast((each) => each.role === "user" || this.hasBoundReasoning(each));
    return last?.role === "assistant" ? last.index : 0;
  }

  /** Drops the bound reasoning that this draft's edits invalidate, or all from the given message on. */
  dropBoundReasoning(from = this.firstInvalidated()): void {
    if (from === Infinity) return;
    for (const message of this.messages) {
      if (message.index >= from && this.hasBoundReasoning(message)) this.losesReasoning.add(message);
    }
  }

  /** The first message that this draft changes; `Infinity` if none. */
  get firstChanged(): number {
    let first = this.firstFolded();
    for (const { message } of this.changed.keys()) first = Math.min(first, message.index);
    for (const { index } of this.losesReasoning) first = Math.min(first, index);
    return first;
  }

  /** All that is sent, or all up to an index of the history. */
  countTokens(before = Infinity): number {
    let tokens = 0;
    for (const message of this.messages) if (message.index < before) tokens += this.tokensOf(message);
    for (const [{ index }, text] of this.layout.notes) if (index < before) tokens += noteTokens(text);
    return tokens;
  }

  /** Of the notes that follow the messages between two indexes of the history, both included. */
  noteTokensIn({ first, last }: { first: number; last: number }): number {
    return sum(this.layout.notes, ([{ index }, text]) =>
      first <= index && index <= last ? noteTokens(text) : 0,
    );
  }

  tokensOf(message: TrackedMessage): number {
    let tokens = message.tokens - this.droppedReasoningTokens(message);
    for (const call of message.calls) tokens -= tokensSavedBy(this.editOf(call));
    return tokens;
  }

  /** What the result's images and documents count toward the provider's limit on the size of a request. */
  attachmentBytesOf(call: TrackedCall): number {
    const { attachments } = call.source;
    if (attachments.length === 0 || this.changesOf(call).some(({ dropsAttachments }) => dropsAttachments))
      return 0;
    return sum(attachments, ({ length }) => Math.max(length, this.source.sizeLimit.leastPerAttachment));
  }

  droppedReasoningTokens(message: TrackedMessage): number {
    const { reasoningTokens, source } = message;
    return this.lacksReasoning(message) ? reasoningTokens + source.reasoning.length * BLOCK_TOKENS : 0;
  }

  private firstFolded(): number {
    return Math.min(this.differsFrom, this.layout.firstDifference((this.base ?? this.source).layout));
  }

  private editBefore(call: TrackedCall): Edit | undefined {
    return this.base ? this.base.editOf(call) : storedEdit(call);
  }

  /** A result follows all of its message's reasoning, but a call can precede some of it. */
  private firstInvalidated(): number {
    const omission = (edit: Edit | undefined): unknown =>
      edit?.changes.find(({ kind }) => kind === "omission");
    let first = this.firstFolded();
    for (const [call, edit] of this.changed) {
      const keepsArguments = omission(edit) === omission(this.editBefore(call));
      first = Math.min(first, call.message.index + Number(keepsArguments));
    }
    return first;
  }
}

/** Nothing for a call whose content is no longer what was edited. */
export function storedEdit(call: TrackedCall): Edit | undefined {
  const edit = call.stored?.edit;
  return edit && edit.fingerprint === call.fingerprint ? edit : undefined;
}

export function noteTokens(text: string): number {
  return estimateTokens(text) + BLOCK_TOKENS;
}
