import type { Edit } from "../edits/edit.ts";
import type { TrackedCall } from "../history/tracked.ts";
import { messageOf } from "../support/errors.ts";
import { unwritable } from "./data-directory.ts";
import type { Entry, Registration } from "./entry.ts";
import type { Journal } from "./journal.ts";
import { LedgerState } from "./ledger-state.ts";

/** A session's decisions, kept in step with its file. No method throws: trouble goes to `report`. */
export class Ledger {
  state = new LedgerState();
  /** Memory holds more than the file, so the next write replaces the file. */
  private isAhead = false;
  /** The file is there but we could not read it, so we must not write over it. */
  private isLocked = false;

  constructor(
    private readonly journal: Journal,
    private readonly report: (problem: string) => void,
  ) {}

  /** Takes in what earlier runs and other processes have written. */
  async refresh(): Promise<void> {
    try {
      const growth = this.journal.growth();
      if (growth < 0) this.isAhead = true;
      if (growth > 0 && (this.isLocked || !this.isAhead)) await this.load();
      this.isLocked = false;
    } catch (error) {
      this.isLocked = true;
      this.report(`This session is not pruned: cannot use ${this.journal.file}: ${messageOf(error)}.`);
    }
  }

  /** Applies the entry only if it could be stored, and says whether it was. */
  commit(entry: Entry): boolean {
    if (this.isLocked) return false;
    try {
      if (this.isAhead) this.journal.replace([this.state.toEntry(), entry]);
      else this.journal.append(entry);
    } catch (error) {
      // Part of the line may have been written.
      this.isAhead = true;
      this.report(unwritable(this.journal.file, error));
      return false;
    }
    this.isAhead = false;
    this.state.apply(entry);
    return true;
  }

  /** For what is true whether or not it can be stored, such as that a result was sent. */
  record(entry: Entry): void {
    if (this.commit(entry)) return;
    this.state.apply(entry);
    this.isAhead = true;
  }

  /** Gives each call that has none a handle, and notes a content that has changed since. */
  register(calls: readonly TrackedCall[]): void {
    let { lastHandle } = this.state;
    const added: Registration[] = [];
    for (const { key, fingerprint } of calls) {
      const known = this.state.calls.get(key);
      if (known?.[2] !== fingerprint) added.push([key, known?.[1] ?? ++lastHandle, fingerprint]);
    }
    if (added.length > 0) this.record({ calls: added });
  }

  /** The call must be registered. */
  handleOf(call: TrackedCall): number {
    return this.state.calls.get(call.key)![1];
  }

  /** Nothing for a call whose content is no longer what was edited. */
  editOf(call: TrackedCall): Edit | undefined {
    const edit = this.state.edits.get(call.key);
    return edit?.fingerprint === call.fingerprint ? edit : undefined;
  }

  private async load(): Promise<void> {
    const { entries, flaw } = await this.journal.read();
    this.state = new LedgerState(entries);
    this.isAhead = flaw !== undefined;
    if (flaw === "damaged") {
      this.report(`${this.journal.file} was damaged, so some pruned results are back. Pruning goes on.`);
    }
  }
}
