import type { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { Layout } from "../edits/layout.ts";
import { sameItems } from "../support/objects.ts";

/** Whether a call may not stay in a fold by this strategy. Its answers change only when an item of `terms` does. */
export interface FoldCheck {
  readonly isProtected: (call: TrackedCall, by: string) => boolean;
  readonly terms: readonly unknown[];
}

/** Finds the folded steps that have since been protected, without going through a long history for each request. */
export class ProtectedSteps {
  private terms: readonly unknown[] = [];
  private folds: readonly unknown[] = [];
  private ids: ReadonlySet<string> = new Set();

  constructor(private readonly history: History) {}

  /** In order. */
  foldedIn(layout: Layout, check: FoldCheck): TrackedMessage[] {
    const { history } = this;
    const folds = layout.folds.map(({ fold }) => fold);
    const terms = [...check.terms, ...folds.map(({ by }) => by)];
    const isOnSameTerms = sameItems(terms, this.terms);
    if (isOnSameTerms && sameItems(folds, this.folds))
      return [...this.ids].flatMap((id) => history.message(id) ?? []);

    const found = history.messages.filter((message) => {
      const fold = layout.foldOf(message);
      // A released step has been checked on these terms before.
      if (!fold || (isOnSameTerms && message.isReleased && !this.ids.has(message.id))) return false;
      return message.calls.some((call) => check.isProtected(call, fold.by));
    });
    this.terms = terms;
    this.folds = folds;
    this.ids = new Set(found.map(({ id }) => id));
    return found;
  }
}
