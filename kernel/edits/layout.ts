/** Folds, and which messages a request holds with them. */
import type { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { LedgerState } from "../ledger/ledger-state.ts";

/** A message's id, and its index in the history, by which a fork finds it again. */
export type MessagePlace = readonly [id: string, index: number];

/** In tokens, by our own count. */
export type WordSizes = Readonly<Record<"prompts" | "answers", number>>;

/** A run of messages that leaves the request. It holds every character that we add, so it reads the same for ever. */
export interface Fold {
  /** Counts up within a session. */
  readonly serial: number;
  /** A strategy's name. */
  readonly by: string;
  readonly reason: string;
  readonly first: MessagePlace;
  readonly last: MessagePlace;
  /** The messages in between that are sent all the same. */
  readonly kept: readonly MessagePlace[];
  /** Each goes after the message at its place. The last holds the digest. */
  readonly notes: readonly (readonly [MessagePlace, string])[];
  /** The words that it, and the folds that it replaces, had no room for. */
  readonly wordsGone?: WordSizes | undefined;
  /** As for an `Edit`. */
  readonly scale?: number | undefined;
}

export interface PlacedFold {
  readonly fold: Fold;
  /** Indexes in the history, both included. */
  readonly first: number;
  readonly last: number;
}

/**
 * The newest folds that fit the history. After an undo, or on another branch, an older one takes the place
 * of one that does not, which gives the request as it was at that point.
 */
export function placeFolds(history: History, folds: readonly Fold[]): PlacedFold[] {
  const placed: PlacedFold[] = [];
  for (const fold of folds.toReversed()) {
    const [first, last] = [fold.first, fold.last].map(([id]) => history.message(id)?.index);
    if (first === undefined || last === undefined || last < first) continue;
    // The model must see what it answers.
    if (last === history.messages.length - 1 && !fold.kept.some(([id]) => id === fold.last[0])) continue;
    if (!placed.some((other) => other.first <= last && first <= other.last))
      placed.push({ fold, first, last });
  }
  return placed.sort((a, b) => a.first - b.first);
}

/** Building it takes time in step with what is sent, however long the history is. */
export class Layout {
  /** Those that are sent. */
  readonly messages: TrackedMessage[] = [];
  readonly calls: TrackedCall[] = [];
  /** By the message after whose place it goes, in order. */
  readonly notes = new Map<TrackedMessage, string>();
  /** The same by the position of the message that each precedes. */
  readonly notesBefore: (string | undefined)[] = [];
  private readonly kept = new Set<TrackedMessage>();

  constructor(
    private readonly history: History,
    readonly folds: readonly PlacedFold[],
  ) {
    const all = history.messages;
    let next = 0;
    for (const { fold, first, last } of folds) {
      for (; next < first; next++) this.messages.push(all[next]!);
      for (const [id] of fold.kept) {
        const message = history.message(id);
        if (!message || message.index < first || message.index > last) continue;
        this.kept.add(message);
        this.messages.push(message);
      }
      // Only a fold that was cut short lacks a note's place.
      for (const [[id], text] of fold.notes) this.notes.set(history.message(id) ?? all[last]!, text);
      next = last + 1;
    }
    for (; next < all.length; next++) this.messages.push(all[next]!);
    for (const message of this.messages) for (const call of message.calls) this.calls.push(call);
    for (const [{ index }, text] of this.notes) this.notesBefore[this.positionOf(index + 1)] = text;
  }

  /** The fold that has taken the message out, if one has. */
  foldOf(message: TrackedMessage): Fold | undefined {
    const { index } = message;
    for (const { fold, first, last } of this.folds)
      if (first <= index && index <= last) return this.kept.has(message) ? undefined : fold;
    return undefined;
  }

  /** How many of the messages before this index are sent. */
  positionOf(index: number): number {
    let [low, high] = [0, this.messages.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.messages[middle]!.index < index) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The same with one more fold, in place of those that it covers. */
  with(fold: Fold): Layout {
    return new Layout(this.history, placeFolds(this.history, [...this.folds.map((each) => each.fold), fold]));
  }

  /** For a list that may end within a fold of the latest request, as the one for a host's summariser does. */
  asSentIn({ folds, request }: LedgerState): Layout {
    const { history } = this;
    const last = history.messages.length - (history.messages.at(-1)?.role === "user" ? 2 : 1);
    const cut = folds.find(
      ({ serial, first }) =>
        request?.folds.includes(serial) &&
        history.message(first[0]) &&
        !this.folds.some(({ fold }) => fold.serial === serial),
    );
    const first = cut && history.message(cut.first[0])!.index;
    if (!cut || first === undefined || last < first) return this;
    return new Layout(history, [
      ...this.folds.filter((each) => each.last < first),
      { fold: cut, first, last },
    ]);
  }

  /** The index in the history at which the two first differ; `Infinity` if they do not. */
  firstDifference(other: Layout): number {
    if (other === this) return Infinity;
    let at = 0;
    while (at < this.messages.length && this.messages[at] === other.messages[at]) at++;
    let first = Math.min(this.messages[at]?.index ?? Infinity, other.messages[at]?.index ?? Infinity);
    for (const [a, b] of [
      [this, other],
      [other, this],
    ] as const) {
      for (const [after, text] of a.notes)
        if (b.notes.get(after) !== text) first = Math.min(first, after.index + 1);
    }
    return first;
  }
}
