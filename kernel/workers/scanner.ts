/** Counting, searching and running strategies: all that happens off the host thread. */
import pLimit from "p-limit";
import type { LoadedConfig } from "../config/config-source.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { StrategyLoader, type StrategyList } from "./loading/load-strategies.ts";
import { MirrorLink, type Question } from "./mirror-link.ts";
import { Pool, WorkerFailure } from "./pool.ts";
import type { Found, Match, Measured, RunnableStrategy, Tasks } from "./protocol.ts";

export const MAX_STRATEGY_FAILURES = 3;
/** For workers that die through no fault of a strategy. */
const MAX_ATTEMPTS = 3;
const SEARCH_TIMEOUT_MS = 1000;

type FailureListener = (strategy: string, cause: string) => void;

export interface Scanner {
  /** Gives a function that lists the config's strategies as they are now, and never rejects. */
  loader(builtIn: readonly string[], config: LoadedConfig): () => Promise<StrategyList>;
  open(onFailure: FailureListener): SessionScanner;
  close(): Promise<void>;
}

/** Each method rejects when workers keep dying by themselves. */
export interface SessionScanner {
  /** Fills in the token counts of the messages. */
  count(messages: readonly TrackedMessage[]): Promise<void>;
  /** A strategy that throws, hangs or ends its worker is reported, and the others' proposals still arrive. */
  propose(messages: readonly TrackedMessage[], question: Question): Promise<Measured[]>;
  /** True for a strategy that has failed too often in this session. */
  isSwitchedOff(strategy: string): boolean;
  /** Also rejects for a pattern that is malformed or takes too long. */
  search(lines: readonly string[], pattern: string): Promise<Match[]>;
  searchSession(query: Tasks["searchSession"]["input"]): Promise<Found[]>;
}

export class PoolScanner implements Scanner {
  private closed: Promise<void> | undefined;

  constructor(private readonly pool: Pick<Pool, "run" | "release" | "maxWorkers"> = Pool.acquire()) {}

  loader(builtIn: readonly string[], loaded: LoadedConfig): () => Promise<StrategyList> {
    this.pool.maxWorkers = loaded.config.workers.max;
    const loader = new StrategyLoader(builtIn, loaded, this.pool);
    return () => loader.current();
  }

  open(onFailure: FailureListener): SessionScanner {
    return new PoolSessionScanner(this.pool, onFailure);
  }

  close(): Promise<void> {
    return (this.closed ??= this.pool.release());
  }
}

class PoolSessionScanner implements SessionScanner {
  private readonly link: MirrorLink;
  private readonly inTurn = pLimit(1);
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly pool: Pick<Pool, "run">,
    private readonly onFailure: FailureListener,
  ) {
    this.link = new MirrorLink(pool);
  }

  isSwitchedOff(strategy: string): boolean {
    return (this.failures.get(strategy) ?? 0) >= MAX_STRATEGY_FAILURES;
  }

  async count(messages: readonly TrackedMessage[], attempt = 1): Promise<void> {
    try {
      await this.link.count(messages);
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
      await this.count(messages, attempt + 1);
    }
  }

  propose(messages: readonly TrackedMessage[], question: Question): Promise<Measured[]> {
    return this.inTurn(async () => {
      let strategies = question.strategies.filter(({ name }) => !this.isSwitchedOff(name));
      for (let attempts = 0; strategies.length > 0;) {
        try {
          return await this.ask(messages, { ...question, strategies });
        } catch (error) {
          if (!(error instanceof WorkerFailure)) throw error;
          const culprit = strategies[error.culprit ?? -1];
          if (culprit) this.noteFailure(culprit, error.message);
          else if (++attempts === MAX_ATTEMPTS) throw error;
          strategies = strategies.filter((strategy) => strategy !== culprit);
        }
      }
      return [];
    });
  }

  search(lines: readonly string[], pattern: string): Promise<Match[]> {
    return this.pool.run("search", { lines, pattern }, { timeoutMs: SEARCH_TIMEOUT_MS });
  }

  searchSession(query: Tasks["searchSession"]["input"]): Promise<Found[]> {
    return this.pool.run("searchSession", query, { timeoutMs: SEARCH_TIMEOUT_MS });
  }

  private async ask(messages: readonly TrackedMessage[], question: Question): Promise<Measured[]> {
    const outcomes = await this.link.propose(messages, question);
    if (outcomes === "lost") throw new WorkerFailure("the worker keeps losing the history", undefined);
    return outcomes.flatMap((outcome, index) => {
      if ("proposals" in outcome) return outcome.proposals;
      this.noteFailure(question.strategies[index]!, outcome.failure);
      return [];
    });
  }

  private noteFailure({ name }: RunnableStrategy, cause: string): void {
    this.failures.set(name, (this.failures.get(name) ?? 0) + 1);
    this.onFailure(name, cause);
  }
}
