import type { Edit } from "../edits/edit.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { inChunks } from "../support/chunks.ts";
import { messageOf } from "../support/errors.ts";
import { timeSlice } from "../support/time-slice.ts";
import { unwritable } from "./data-directory.ts";
import type { Entry } from "./entry.ts";
import type { Journal } from "./journal.ts";
import { LedgerState } from "./ledger-state.ts";

const CALLS_PER_ENTRY = 500;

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
  async commit(entry: Entry): Promise<boolean> {
    if (this.isLocked) return false;
    try {
      if (this.isAhead) await this.journal.replace([this.state.toEntry(), entry]);
      else await this.journal.append(entry);
    } catch (error) {
      // Part of the line may have been written.
      this.isAhead = true;
      this.report(unwritable(this.journal.file, error));
      return false;
    }
    this.isAhead = false;
    await timeSlice.giveWay();
    this.state.apply(entry);
    return true;
  }

  /** For what is true whether or not it can be stored, such as that a result was sent. */
  async record(entry: Entry): Promise<void> {
    if (await this.commit(entry)) return;
    this.state.apply(entry);
    this.isAhead = true;
  }

  /** Links each call to its record. A new call gets a handle, and a content that has changed is noted. */
  async register(calls: readonly TrackedCall[]): Promise<void> {
    for (const chunk of inChunks(calls, CALLS_PER_ENTRY)) {
      const unknown = chunk.filter((call) => !this.link(call));
      if (unknown.length > 0) {
        let { lastHandle } = this.state;
        await this.record({
          calls: unknown.map(({ key, stored, fingerprint }) => [
            key,
            stored?.handle ?? ++lastHandle,
            fingerprint,
          ]),
        });
        for (const call of unknown) this.link(call);
      }
      await timeSlice.giveWay();
    }
  }

  /** The call must be registered. */
  handleOf(call: TrackedCall): number {
    return call.stored!.handle;
  }

  /** Nothing for a call whose content is no longer what was edited. */
  editOf({ stored, fingerprint }: TrackedCall): Edit | undefined {
    return stored?.edit?.fingerprint === fingerprint ? stored.edit : undefined;
  }

  private link(call: TrackedCall): boolean {
    call.stored = this.state.calls.get(call.key);
    return call.stored?.fingerprint === call.fingerprint;
  }

  private async load(): Promise<void> {
    const { entries, flaw } = await this.journal.read();
    this.state = await LedgerState.of(entries);
    this.isAhead = flaw !== undefined;
    if (flaw === "damaged") {
      this.report(`${this.journal.file} was damaged, so some pruned results are back. Pruning goes on.`);
    }
  }
}
