import { rm } from "node:fs/promises";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { History } from "./conversation/history.ts";
import type { Host } from "./host.ts";
import { storageName, type DataDirectory } from "./ledger/data-directory.ts";
import { inherit, sharedCalls, type SharedCall } from "./ledger/inheritance.ts";
import { Journal } from "./ledger/journal.ts";
import { LedgerState } from "./ledger/ledger-state.ts";
import { Ledger } from "./ledger/ledger.ts";
import { Openings } from "./ledger/openings.ts";
import { Originals } from "./ledger/originals.ts";
import type { Message } from "./conversation/conversation.ts";
import { OPEN_SESSIONS } from "./limits.ts";
import type { Notifier } from "./notifier.ts";
import type { Pool } from "./workers/pool.ts";
import { MAX_STRATEGY_FAILURES, Scanner } from "./workers/scanner.ts";
import { Queue } from "./support/queue.ts";

const MAX_CAUSE_CHARACTERS = 300;

/** All that is kept for one session. Nothing in it is shared with another. */
export interface Session {
  readonly id: string;
  /** Its name in the data directory. */
  readonly name: string;
  readonly history: History;
  readonly ledger: Ledger;
  readonly scanner: Scanner;
  /** Absent when the host can give back any call itself. */
  readonly originals: Originals | undefined;
}

interface OpenSession {
  readonly session: Session;
  readonly queue: Queue;
  readonly characters: number;
}

/** Opens sessions, keeps the recent ones in memory, and lets one job at a time work on each. */
export class Sessions {
  private readonly open = new LRUCache<string, OpenSession>(OPEN_SESSIONS);
  private readonly openings: Openings;
  private readonly publishedOpenings = new WeakMap<Session, string>();

  constructor(
    private readonly host: Host,
    private readonly data: DataDirectory,
    private readonly pool: Pool,
    private readonly notifier: Notifier,
    private readonly log: Logger,
  ) {
    this.openings = new Openings(data);
  }

  /** Runs `job` with the session's ledger up to date. */
  use<Result>(id: string, job: (session: Session) => Result | Promise<Result>): Promise<Result> {
    const entry = this.open.get(id) ?? { session: this.create(id), queue: new Queue(), characters: 0 };
    this.open.set(id, entry);
    const { session, queue } = entry;
    return queue.run(async () => {
      await session.ledger.refresh();
      const result = await job(session);
      if (this.open.peek(id)?.session === session) {
        this.open.set(id, { session, queue, characters: session.history.characters });
      }
      return result;
    });
  }

  /** Brings a session's history up to date, and gives every call in it a handle. */
  async read(session: Session, messages: readonly Message[]): Promise<void> {
    const { history, ledger } = session;
    await history.update(messages);
    if (ledger.state.lastHandle === 0 && !ledger.state.request) await this.inheritFromParent(session);
    await ledger.register(history.calls);
    await this.publishOpening(session);
  }

  /** Deletes what is stored for a session, except its totals. */
  forget(id: string): Promise<void> {
    return this.use(id, async ({ name, ledger }) => {
      this.open.delete(id);
      await rm(this.data.session(name), { recursive: true, force: true });
      for (const opening of ledger.state.openings) await this.openings.remove(opening, name);
    });
  }

  private create(id: string): Session {
    const name = storageName(id);
    const onStorageProblem = (message: string): void =>
      this.notifier.problem({ sessionId: id, message, cause: "the ledger cannot be used" });
    const onStrategyFailure = (strategy: string, cause: string): void =>
      this.notifier.problem({
        sessionId: id,
        message:
          `The strategy "${strategy}" failed: ${cause.slice(0, MAX_CAUSE_CHARACTERS)}. The others still run. ` +
          `After ${MAX_STRATEGY_FAILURES} failures it is switched off for this session.`,
        // The strategy's own words may quote a tool's output, so they stay out of the log.
        cause: `the strategy ${strategy} failed`,
      });
    return {
      id,
      name,
      history: new History(this.host),
      ledger: new Ledger(new Journal(this.data.ledger(name)), onStorageProblem),
      scanner: new Scanner(this.pool, onStrategyFailure),
      originals: this.host.findCall ? undefined : new Originals(this.data.originals(name), onStorageProblem),
    };
  }

  /** A session that we first meet with calls in it may be a fork of one that we know. */
  private async inheritFromParent({ id, history, ledger, originals }: Session): Promise<void> {
    const [opening] = history.calls;
    if (!opening) return;
    let best: { parent: LedgerState; shared: SharedCall[] } | undefined;
    for (const { name, handle } of await this.openings.find(opening.fingerprint)) {
      const { entries } = await new Journal(this.data.ledger(name)).read().catch(() => ({ entries: [] }));
      const parent = await LedgerState.of(entries);
      const shared = sharedCalls(parent, handle, history);
      if (shared.length > (best?.shared.length ?? 0)) best = { parent, shared };
      if (shared.length === history.calls.length) break;
    }
    if (!best) return;
    await ledger.record(inherit(best.parent, best.shared, history));
    this.log.debug({ sessionId: id, calls: best.shared.length }, "a fork inherits its parent's decisions");
    await originals?.keep(best.shared.flatMap(([{ edit }, own]) => (edit?.changes.length ? own : [])));
  }

  private async publishOpening(session: Session): Promise<void> {
    const { name, history, ledger } = session;
    const [opening] = history.calls;
    if (!opening || this.publishedOpenings.get(session) === opening.key) return;
    this.publishedOpenings.set(session, opening.key);
    if (!ledger.state.openings.has(opening.fingerprint))
      await ledger.record({ openings: [opening.fingerprint] });
    try {
      this.openings.add(opening.fingerprint, { name, handle: ledger.handleOf(opening) });
    } catch (error) {
      this.log.warn({ err: error }, "forks will not find this session");
    }
  }
}
