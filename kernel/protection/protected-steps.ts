import type { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { Fold, Layout } from "../edits/layout.ts";
import { sameItems } from "../support/objects.ts";

/** Whether a call may not stay in a fold by this strategy. Its answers change only with `pins` or an item of `terms`. */
export interface FoldCheck {
  readonly isProtected: (call: TrackedCall, by: string) => boolean;
  readonly pins: ReadonlySet<number>;
  readonly terms: readonly unknown[];
}

interface Finding extends Pick<FoldCheck, "pins" | "terms"> {
  readonly folds: readonly Fold[];
  readonly checked: readonly TrackedMessage[];
  readonly ids: ReadonlySet<string>;
}

/** Finds the folded steps that have since been protected, without going through a long history for each request. */
export class ProtectedSteps {
  private latest: Finding = { pins: new Set(), terms: [], folds: [], checked: [], ids: new Set() };

  constructor(private readonly history: History) {}

  /** In order. */
  foldedIn(layout: Layout, { isProtected, pins, terms }: FoldCheck): TrackedMessage[] {
    const { history, latest } = this;
    const folds = layout.folds.map(({ fold }) => fold);
    const isOnSameTerms = sameItems(terms, latest.terms);
    if (isOnSameTerms && pins === latest.pins && sameItems(folds, latest.folds))
      return [...latest.ids].flatMap((id) => history.message(id) ?? []);

    // Each strategy can have protected tools of its own. What follows a compaction takes nothing out.
    const authors = new Set([...folds, ...latest.folds].map(({ by }) => by)).difference(
      new Set(["compaction"]),
    );
    const wereChecked = isOnSameTerms && authors.size <= 1;
    // Unpacking all released steps is slow, and they have been checked on these terms before.
    const isKnownToStay = (message: TrackedMessage): boolean =>
      wereChecked &&
      latest.checked[message.index] === message &&
      message.isReleased &&
      !latest.ids.has(message.id) &&
      !hasAnyOf(message, pins);
    const found = history.messages.filter((message) => {
      const fold = layout.foldOf(message);
      return fold && !isKnownToStay(message) && message.calls.some((call) => isProtected(call, fold.by));
    });
    this.latest = { pins, terms, folds, checked: history.messages, ids: new Set(found.map(({ id }) => id)) };
    return found;
  }
}

function hasAnyOf({ firstHandle, lastHandle }: TrackedMessage, handles: ReadonlySet<number>): boolean {
  for (let handle = firstHandle; handle <= lastHandle; handle++) if (handles.has(handle)) return true;
  return false;
}
