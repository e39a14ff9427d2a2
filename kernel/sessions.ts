import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { OPEN_SESSIONS } from "./memory-limits.ts";
import type { Totals } from "./planning/accounts.ts";
import { Session, type SessionServices } from "./session.ts";

interface OpenSession {
  readonly session: Session;
  readonly inTurn: LimitFunction;
  readonly characters: number;
}

/** Opens sessions, keeps the recent ones in memory, and lets one job at a time work on each. */
export class Sessions {
  private readonly open = new LRUCache<string, OpenSession>(OPEN_SESSIONS);
  private releasing = Promise.resolve();

  constructor(private readonly services: SessionServices) {}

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
      const result = await Promise.try(job, session).finally(() => session.history.endJob());
      const { characters } = session.history;
      if (this.open.peek(id)?.session === session) this.open.set(id, { session, inTurn, characters });
      return result;
    });
  }

  /** It waits until the job that is running has answered, and the session's next job waits for it. */
  releaseOld(id: string): void {
    const done = this.use(id, async (session) => {
      await setImmediate();
      // A deletion may have come first, and no file must be written after it.
      if (this.peek(id) === session) await session.releaseOld();
    });
    this.releasing = Promise.allSettled([this.releasing, done]).then(() => undefined);
  }

  /** Without opening it. */
  peek(id: string): Session | undefined {
    return this.open.peek(id)?.session;
  }

  allTotals(): Promise<Totals[]> {
    return this.services.store.allTotals();
  }

  async close(): Promise<void> {
    await this.releasing;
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
