import type { TrackedCall } from "../conversation/tracked.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Change, Edit } from "./edit.ts";
import { trailer } from "./markers.ts";

const NO_CHANGES: readonly Change[] = [];

/** The ledger's edits as they would be with some changes that are not stored yet. */
export class PendingEdits {
  /** `undefined` takes a call's edit away. */
  readonly changed = new Map<TrackedCall, Edit | undefined>();

  constructor(
    private readonly ledger: Ledger,
    private readonly canRecall: boolean,
  ) {}

  of(call: TrackedCall): Edit | undefined {
    return this.changed.size > 0 && this.changed.has(call)
      ? this.changed.get(call)
      : this.ledger.editOf(call);
  }

  changesOf(call: TrackedCall): readonly Change[] {
    return this.of(call)?.changes ?? NO_CHANGES;
  }

  /** The edit that a call would have with exactly these changes. */
  draft(call: TrackedCall, changes: readonly Change[]): Edit {
    const facts = {
      handle: this.ledger.handleOf(call),
      failed: call.facts.failed,
      canRecall: this.canRecall,
    };
    return {
      fingerprint: call.fingerprint,
      changes,
      trailer: trailer(changes, facts),
      nudge: this.of(call)?.nudge,
    };
  }

  set(call: TrackedCall, edit: Edit | undefined): void {
    this.changed.set(call, edit);
  }
}
