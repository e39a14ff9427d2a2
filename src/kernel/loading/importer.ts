import type { Config } from "../config/schema.ts";
import type { Pool } from "../pool/pool.ts";
import type { Tasks } from "../pool/protocol.ts";
import { messageOf } from "../support/errors.ts";
import type { StrategyModule } from "./discover.ts";

/** A built-in can be slow only because the machine is, and requests have their own deadline. */
const BUILT_IN_TIMEOUT_MS = 20_000;
const FIRST_REST_MS = 60_000;
const REST_GROWTH = 4;

type Answer = Tasks["load"]["output"];

interface Rest {
  readonly problem: string;
  readonly lengthMs: number;
  readonly until: number;
}

/**
 * By address, the modules whose import lost its worker. The machine may have been to blame, so each is
 * tried again, ever more rarely. Like the workers, this is shared by all projects and configs.
 */
const rests = new Map<string, Rest>();

/** Imports modules in the pool and checks their options there, once each for one config. */
export class Importer {
  private readonly answers = new Map<string, Promise<Answer>>();

  constructor(
    private readonly config: Config,
    private readonly pool: Pool,
  ) {}

  /** Never rejects. */
  load(module: StrategyModule): Promise<Answer> {
    const { address } = module;
    const rest = rests.get(address);
    if (rest && performance.now() < rest.until) return Promise.resolve({ problem: rest.problem });
    const answer =
      this.answers.get(address) ?? this.ask(module).catch((error: unknown) => this.rest(address, error));
    this.answers.set(address, answer);
    return answer;
  }

  private async ask({ address, isBuiltIn }: StrategyModule): Promise<Answer> {
    const { strategies: sections, workers } = this.config;
    const timeoutMs = isBuiltIn ? BUILT_IN_TIMEOUT_MS : workers.strategyTimeoutMs;
    const run = (): Promise<Answer> => this.pool.run("load", { address, sections }, { timeoutMs });
    const start = performance.now();
    return run().catch((error: unknown) => {
      // A worker can die of something else. Asking again is cheap, unless the first try was slow.
      if (performance.now() - start >= timeoutMs) throw error;
      return run();
    });
  }

  private rest(address: string, error: unknown): Answer {
    const problem = `its import did not finish: ${messageOf(error)}. It must not wait, loop or exit there`;
    const lengthMs = (rests.get(address)?.lengthMs ?? FIRST_REST_MS / REST_GROWTH) * REST_GROWTH;
    rests.set(address, { problem, lengthMs, until: performance.now() + lengthMs });
    this.answers.delete(address);
    return { problem };
  }
}
