import type { Call, Message } from "./conversation/conversation.ts";
import { History, summaryOf } from "./conversation/history.ts";
import type { TrackedMessage } from "./conversation/tracked-message.ts";
import { Layout, placeFolds } from "./edits/layout.ts";
import type { Host } from "./host.ts";
import { Archive } from "./ledger/archive.ts";
import { findParent, inherit, inheritCompacted, firstStepOf } from "./ledger/inheritance.ts";
import { Ledger } from "./ledger/ledger.ts";
import type { Store, StoredSession } from "./ledger/store.ts";
import type { Log } from "./log.ts";
import type { Notifier } from "./notifier.ts";
import type { Request } from "./pipeline/read.ts";
import { ProtectedSteps, type FoldCheck } from "./protection/protected-steps.ts";
import type { Gauge } from "./reports/gauge.ts";
import type { Facts } from "./strategy-api.ts";
import { inSlices } from "./support/deadline.ts";
import type { Scanner, SessionScanner } from "./workers/scanner.ts";

export interface SessionServices {
  readonly host: Host;
  readonly store: Store;
  readonly scanner: Scanner;
  readonly notifier: Notifier;
  readonly log: Log;
}

/** All that is kept for one session. Nothing in it is shared with another. */
export class Session {
  readonly history: History;
  readonly ledger: Ledger;
  readonly scanner: SessionScanner;
  readonly stored: StoredSession;
  readonly archive: Archive;
  readonly canFold: boolean;
  /** As of the latest request. */
  gauge: Gauge | undefined;
  private readonly protectedSteps: ProtectedSteps;
  private publishedOpening: string | undefined;

  constructor(
    readonly id: string,
    private readonly services: SessionServices,
  ) {
    const { host, store, scanner, notifier } = services;
    this.stored = store.session(id);
    this.history = new History(host);
    this.protectedSteps = new ProtectedSteps(this.history);
    const report = (message: string): void => notifier.storageFailed(id, message);
    this.ledger = new Ledger(this.stored.journal, report);
    this.archive = new Archive(
      this.stored.originals,
      this.history,
      this.ledger,
      host.findCall?.bind(host, id),
      report,
    );
    this.canFold = host.canFold === true;
    this.scanner = scanner.open((strategy, cause) => notifier.strategyFailed(id, strategy, cause));
  }

  /** Brings the history up to date, and gives every call in it a handle. A worker may count meanwhile. */
  async follow(messages: readonly Message[], countsMeanwhile = false): Promise<void> {
    const { history, ledger } = this;
    if (this.archive.originals.wasLost())
      history.forget(history.messages.filter(({ isReleased }) => isReleased));
    const changed = await history.update(messages);
    // The scan waits for this, and meets any failure again.
    if (countsMeanwhile) this.scanner.count(changed).catch(() => undefined);
    await inSlices(changed, ({ calls }) => calls.forEach((call) => call.describe()));
    if (ledger.state.lastHandle === 0 && !ledger.state.request) await this.inheritFromParent();
    ledger.register(history.inMemory);
    this.publishOpening();
  }

  /** Places the ledger's folds, and finds the folded steps that have since been protected. */
  async layOut(check: FoldCheck): Promise<{ layout: Layout; unfolding: TrackedMessage[] }> {
    const { history, ledger } = this;
    const layout = new Layout(history, this.canFold ? placeFolds(history, ledger.state.folds) : []);
    const unfolding = this.protectedSteps.foldedIn(layout, check);
    const needed = layout.messages.concat(unfolding).filter((message) => history.hasSkipped(message));
    if (needed.length === 0) return { layout, unfolding };
    history.readAgain(needed);
    await this.follow(history.given);
    return this.layOut(check);
  }

  /** After a request: what the host has dropped leaves memory, and what is folded is no longer compared. */
  async tidy({ unfolding, previous, model, now }: Request, sent: Layout): Promise<void> {
    const { history, archive } = this;
    const { absent } = history;
    // A host that did not announce its compaction.
    if (previous?.wasCompacted && summaryOf(history.messages)) {
      await archive.keepCompacted(absent, now, model.inputLimit ?? Infinity, false);
    }
    history.forget(absent);
    const wanted = new Set(unfolding);
    if (sent.folds.length > 0) history.markFolded((each) => sent.foldOf(each) && !wanted.has(each));
  }

  /** Moves the text that was folded long ago from memory to the archive. */
  async releaseOld(): Promise<void> {
    const old = this.history.foldedLongAgo;
    if (await this.archive.keepMessages(old)) await this.history.release(old);
  }

  describe(call: Call): Facts {
    return this.services.host.describe(call);
  }

  /** A session that we first meet with calls in it may be a fork of one that we know. */
  private async inheritFromParent(): Promise<void> {
    const { history, ledger, archive } = this;
    const parent = await findParent(this.services.store, history);
    if (!parent) return;
    const { entry, originals } = inheritCompacted(parent, history);
    await archive.keepCopies(parent.originals, originals);
    const decisions = inherit(parent, history);
    ledger.record({ ...entry, ...decisions, calls: [...entry.calls!, ...decisions.calls!] });
    const { shared } = parent;
    this.services.log.debug(
      { sessionId: this.id, calls: shared.length },
      "a fork inherits its parent's decisions",
    );
    await archive.keepCalls(shared.flatMap(([{ edit }, own]) => (edit?.changes.length ? own : [])));
  }

  private publishOpening(): void {
    const step = firstStepOf(this.history);
    if (!step || this.publishedOpening === step.id) return;
    this.publishedOpening = step.id;
    const { fingerprint } = step.calls[0]!;
    if (!this.ledger.state.openings.has(fingerprint)) this.ledger.record({ openings: [fingerprint] });
    try {
      this.stored.addOpening(
        fingerprint,
        this.history.messages.find(({ hasCalls }) => hasCalls)!.firstHandle,
      );
    } catch (error) {
      this.services.log.warn({ err: error }, "forks will not find this session");
    }
  }
}
