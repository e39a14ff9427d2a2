import type { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { Layout } from "../edits/layout.ts";
import { sameItems } from "../support/objects.ts";

/** Whether a call may not stay in a fold by this strategy. Its answers change only with `pins` or an item of `terms`. */
export interface FoldCheck {
  readonly isProtected: (call: TrackedCall, by: string) => boolean;
  readonly pins: ReadonlySet<number>;
  readonly terms: readonly unknown[];
}

/** Finds the folded steps that have since been protected, without going through a long history for each request. */
export class ProtectedSteps {
  private terms: readonly unknown[] = [];
  private foldsAndPins: readonly unknown[] = [];
  private ids: ReadonlySet<string> = new Set();

  constructor(private readonly history: History) {}

  /** In order. */
  foldedIn(layout: Layout, check: FoldCheck): TrackedMessage[] {
    const { history } = this;
    const folds = layout.folds.map(({ fold }) => fold);
    const terms = [...check.terms, ...folds.map(({ by }) => by)];
    const foldsAndPins = [...folds, check.pins];
    const isOnSameTerms = sameItems(terms, this.terms);
    if (isOnSameTerms && sameItems(foldsAndPins, this.foldsAndPins))
      return [...this.ids].flatMap((id) => history.message(id) ?? []);

    // Unpacking all released steps is slow, and they have been checked on these terms before.
    const isKnownToStay = (message: TrackedMessage): boolean =>
      isOnSameTerms && message.isReleased && !this.ids.has(message.id) && !hasAnyOf(message, check.pins);
    const found = history.messages.filter((message) => {
      const fold = layout.foldOf(message);
      return (
        fold && !isKnownToStay(message) && message.calls.some((call) => check.isProtected(call, fold.by))
      );
    });
    this.terms = terms;
    this.foldsAndPins = foldsAndPins;
    this.ids = new Set(found.map(({ id }) => id));
    return found;
  }
}

function hasAnyOf({ firstHandle, lastHandle }: TrackedMessage, handles: ReadonlySet<number>): boolean {
  for (let handle = firstHandle; handle <= lastHandle; handle++) if (handles.has(handle)) return true;
  return false;
}
