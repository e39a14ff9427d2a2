import type { Message } from "../conversation/conversation.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { messageOf } from "../support/errors.ts";
import { LedgerState } from "./ledger-state.ts";
import type { Entry } from "./records.ts";
import type { LedgerJournal } from "./store.ts";

export function unwritable(file: string, error: unknown): string {
  return `Nothing new is pruned while ${file} cannot be written: ${messageOf(error)}.`;
}

/** A session's decisions, kept in step with its file. Trouble goes to `report`. */
export class Ledger {
  state = new LedgerState();
  /** Memory holds more than the file, so the next write replaces the file. */
  private isAhead = false;
  /** The file is there but we could not read it, so we must not write over it. */
  private isLocked = false;

  constructor(
    private readonly journal: LedgerJournal,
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

  /** For what the user or the model has asked for. */
  commitOrThrow(entry: Entry): void {
    if (!this.commit(entry)) throw new Error("Nothing was changed: this session's ledger cannot be written.");
  }

  /** For what is true whether or not it can be stored, such as that a result was sent. */
  record(entry: Entry): void {
    if (this.commit(entry)) return;
    this.state.apply(entry);
    this.isAhead = true;
  }

  /** Takes up the decisions of the branch that a whole history is on. */
  followBranch(messages: readonly Message[]): void {
    const move = this.state.branches.moveFor(messages, this.state.request);
    if (move) this.record({ move });
  }

  /** Links each call to its record. A new call gets a handle, and a content that has changed is noted. */
  register(messages: readonly TrackedMessage[]): void {
    const unknown: TrackedCall[] = [];
    for (const { calls } of messages)
      for (const call of calls)
        if (call.stored?.ledger !== this.state && !this.link(call)) unknown.push(call);
    if (unknown.length === 0) return;
    let { lastHandle } = this.state;
    this.record({
      calls: unknown.map(({ key, stored, fingerprint }) => [
        key,
        stored?.handle ?? ++lastHandle,
        fingerprint,
      ]),
    });
    for (const call of unknown) this.link(call);
  }

  private link(call: TrackedCall): boolean {
    call.stored = this.state.calls.get(call.key);
    call.handle = call.stored?.handle ?? 0;
    return call.stored?.fingerprint === call.fingerprint;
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
