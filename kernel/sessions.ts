import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { Call, Message } from "./conversation/conversation.ts";
import { History } from "./conversation/history.ts";
import { splitCallKey, type TrackedCall } from "./conversation/tracked.ts";
import type { Host } from "./host.ts";
import { inherit, sharedCalls, type SharedCall } from "./ledger/inheritance.ts";
import { LedgerState, type StoredCall } from "./ledger/ledger-state.ts";
import { Ledger, unwritable } from "./ledger/ledger.ts";
import type { Store, StoredSession } from "./ledger/store.ts";
import { OPEN_SESSIONS } from "./limits.ts";
import type { Log } from "./log.ts";
import type { Notifier } from "./notifier.ts";
import type { Totals } from "./planning/accounts.ts";
import type { Facts } from "./strategy-api.ts";
import type { Scanner, SessionScanner } from "./workers/scanner.ts";

interface Services {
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
  private publishedOpening: string | undefined;

  constructor(
    readonly id: string,
    private readonly services: Services,
  ) {
    const { host, store, scanner, notifier } = services;
    this.stored = store.session(id);
    this.history = new History(host);
    this.ledger = new Ledger(this.stored.journal, (message) => notifier.storageFailed(id, message));
    this.scanner = scanner.open((strategy, cause) => notifier.strategyFailed(id, strategy, cause));
  }

  /** Brings the history up to date, and gives every call in it a handle. */
  async follow(messages: readonly Message[]): Promise<void> {
    const { history, ledger } = this;
    await history.update(messages);
    if (ledger.state.lastHandle === 0 && !ledger.state.request) await this.inheritFromParent();
    ledger.register(history.calls);
    this.publishOpening();
  }

  /** Says whether recall can give these calls back from now on, also after a compaction. */
  async keepOriginals(calls: readonly TrackedCall[]): Promise<boolean> {
    const { originals } = this.stored;
    try {
      if (calls.length > 0 && !this.services.host.findCall) await originals.keep(calls);
      return true;
    } catch (error) {
      this.services.notifier.storageFailed(this.id, unwritable(originals.file, error));
      return false;
    }
  }

  describe(call: Call): Facts {
    return this.services.host.describe(call);
  }

  async findOriginal({ key, fingerprint }: StoredCall): Promise<Call | undefined> {
    const { host } = this.services;
    const { messageId, position } = splitCallKey(key);
    return host.findCall
      ? host.findCall(this.id, messageId, position)
      : this.stored.originals.find(fingerprint);
  }

  /** A session that we first meet with calls in it may be a fork of one that we know. */
  private async inheritFromParent(): Promise<void> {
    const { history } = this;
    const [opening] = history.calls;
    if (!opening) return;
    let best: { parent: LedgerState; shared: SharedCall[] } | undefined;
    for await (const { entries, handle } of this.services.store.relatives(opening.fingerprint)) {
      const parent = new LedgerState(entries);
      const shared = sharedCalls(parent, handle, history);
      if (shared.length > (best?.shared.length ?? 0)) best = { parent, shared };
      if (shared.length === history.calls.length) break;
    }
    if (!best) return;
    this.ledger.record(inherit(best.parent, best.shared, history));
    this.services.log.debug(
      { sessionId: this.id, calls: best.shared.length },
      "a fork inherits its parent's decisions",
    );
    await this.keepOriginals(best.shared.flatMap(([{ edit }, own]) => (edit?.changes.length ? own : [])));
  }

  private publishOpening(): void {
    const [opening] = this.history.calls;
    if (!opening || this.publishedOpening === opening.key) return;
    this.publishedOpening = opening.key;
    const { fingerprint, handle } = opening;
    if (!this.ledger.state.openings.has(fingerprint)) this.ledger.record({ openings: [fingerprint] });
    try {
      this.stored.addOpening(fingerprint, handle);
    } catch (error) {
      this.services.log.warn({ err: error }, "forks will not find this session");
    }
  }
}

interface OpenSession {
  readonly session: Session;
  readonly inTurn: LimitFunction;
  readonly characters: number;
}

/** Opens sessions, keeps the recent ones in memory, and lets one job at a time work on each. */
export class Sessions {
  private readonly open = new LRUCache<string, OpenSession>(OPEN_SESSIONS);

  constructor(private readonly services: Services) {}

  /** Runs `job` with the session's ledger up to date. */
  use<Result>(id: string, job: (session: Session) => Result | Promise<Result>): Promise<Result> {
    const entry = this.open.get(id) ?? {
      session: new Session(id, this.services),
      inTurn: pLimit(1),
      characters: 0,
    };
    this.open.set(id, entry);
    const { session, inTurn } = entry;
    return inTurn(async () => {
      await session.ledger.refresh();
      const result = await job(session);
      const { characters } = session.history;
      if (this.open.peek(id)?.session === session) this.open.set(id, { session, inTurn, characters });
      return result;
    });
  }

  allTotals(): Promise<Totals[]> {
    return this.services.store.allTotals();
  }

  async close(): Promise<void> {
    await this.services.store.flush();
    await this.services.scanner.close();
  }

  /** Deletes what is stored for a session, except its totals. */
  forget(id: string): Promise<void> {
    return this.use(id, ({ stored, ledger }) => {
      this.open.delete(id);
      return stored.forget(ledger.state.openings);
    });
  }
}
