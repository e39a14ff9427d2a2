import type { Config } from "../../config/schema.ts";
import type { Pool, WorkerFailure } from "../pool.ts";
import type { Tasks } from "../protocol.ts";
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
 * By address, the modules that failed to load. The machine may have been to blame, so each is tried
 * again, ever more rarely. Like the workers, this is shared by all projects and configs.
 */
const rests = new Map<string, Rest>();

/** Imports modules in the pool and checks their options there, once each for one config. */
export class Importer {
  private readonly answers = new Map<string, Promise<Answer>>();

  constructor(
    private readonly config: Config,
    private readonly pool: Pool,
  ) {}

  /** Rejects only when the workers fail before the module has had its turn. */
  load(module: StrategyModule): Promise<Answer> {
    const { address } = module;
    const rest = rests.get(address);
    if (rest && performance.now() < rest.until) return Promise.resolve({ problem: rest.problem });
    if (!this.answers.has(address)) this.answers.set(address, this.settle(module));
    return this.answers.get(address)!;
  }

  /** Only a success stays among the answers. */
  private async settle(module: StrategyModule): Promise<Answer> {
    const { address } = module;
    const answer = await this.ask(module).catch((error: WorkerFailure) => {
      if (error.culprit !== undefined) {
        return {
          problem: `its import did not finish: ${error.message}. It must not wait, loop or exit there`,
        };
      }
      this.answers.delete(address);
      throw error;
    });
    if ("problem" in answer) {
      const last = rests.get(address);
      const lengthMs = last ? last.lengthMs * REST_GROWTH : FIRST_REST_MS;
      rests.set(address, { ...answer, lengthMs, until: performance.now() + lengthMs });
      this.answers.delete(address);
    }
    return answer;
  }

  private ask({ address, isBuiltIn }: StrategyModule): Promise<Answer> {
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
}
