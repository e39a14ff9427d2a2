import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import type { LoadedConfig } from "../../config/config-source.ts";
import { quote } from "../../config/wording.ts";
import { messageOf } from "../../support/errors.ts";
import type { Pool, WorkerFailure } from "../pool.ts";
import type { LoadedStrategy, RunnableStrategy, Tasks } from "../protocol.ts";
import { discover, type MissingModule, type StrategyModule } from "./discover.ts";
import { findMistakes, type Mistake } from "./sections.ts";

/** A built-in can be slow only because the machine is, and requests have their own deadline. */
const BUILT_IN_TIMEOUT_MS = 20_000;
const FIRST_WAIT_MS = 60_000;
const WAIT_GROWTH = 4;

export interface InstalledStrategy extends RunnableStrategy {
  /** The file of its module. */
  readonly path: string;
  readonly description: string;
  readonly enabled: boolean;
  readonly isBuiltIn: boolean;
  readonly runsAt?: LoadedStrategy["runsAt"];
}

export interface StrategyList {
  readonly strategies: readonly InstalledStrategy[];
  /** Packages and paths that are not run, because their folder is not trusted with code. */
  readonly untrusted: readonly string[];
  /** One message per mistake that stops a strategy. The others run. */
  readonly problems: readonly string[];
  /** Tools that those mistakes try to protect. No new edit may touch their calls. */
  readonly protectedTools: readonly string[];
  /** Mistakes that have cost another protection. Like any config error, they stop new pruning. */
  readonly errors: readonly string[];
}

type Answer = Tasks["load"]["output"];
type Discovery = ReturnType<typeof discover>;
type Found = StrategyModule & LoadedStrategy;

/**
 * By address, the modules that failed to load. The machine may have been to blame, so each is tried
 * again, ever more rarely. Like the workers, this is shared by all projects and configs.
 */
const failures = new Map<string, { problem: string; waitMs: number; retryAt: number }>();

/** The strategies of one config: the built-in ones, and those that the user has added. */
export class StrategyLoader {
  /** By address, the imports that have succeeded or are under way. */
  private readonly answers = new Map<string, Promise<Answer>>();
  /** The latest list in which nothing was missing, and what had been discovered for it. */
  private complete: { readonly discovery: Discovery; readonly list: StrategyList } | undefined;

  constructor(
    private readonly builtIn: readonly string[],
    private readonly loaded: LoadedConfig,
    private readonly pool: Pick<Pool, "run">,
  ) {}

  /** Looks at the files each time, and imports only what is new or changed. Never rejects. */
  current(): Promise<StrategyList> {
    return this.list().catch((error: unknown) => ({
      strategies: [],
      untrusted: [],
      problems: [`No strategy could be loaded: ${messageOf(error)}. The next request tries again.`],
      protectedTools: findMistakes([], [], this.loaded).flatMap(({ protectedTools }) => protectedTools),
      errors: [],
    }));
  }

  private async list(): Promise<StrategyList> {
    const discovery = discover(this.loaded);
    if (this.complete && isDeepStrictEqual(discovery, this.complete.discovery)) return this.complete.list;
    const { modules, untrusted } = discovery;
    const paths = this.builtIn.map((address) => fileURLToPath(address));
    const builtIn = this.builtIn.map((address, at) => ({ address, path: paths[at]!, specifier: address }));
    const found: Found[] = [];
    const missing: MissingModule[] = [];
    for (const module of [
      ...builtIn,
      ...modules.filter((each) => !("path" in each && paths.includes(each.path))),
    ]) {
      const outcome = "problem" in module ? module : await this.load(module, found);
      if ("problem" in outcome) missing.push(outcome);
      else found.push(outcome);
    }

    const mistakes = findMistakes(
      found,
      [...missing.map(({ specifier }) => specifier), ...untrusted],
      this.loaded,
    );
    const sections = this.loaded.config.strategies;
    const list = {
      strategies: found.map((strategy) => {
        const { name, description, address, path, options, enabledByDefault, follows, runsAt } = strategy;
        const byDefault = enabledByDefault && (follows === undefined || sections[follows]?.enabled !== false);
        const isStopped = mistakes.some(({ stops }) => stops.includes(name));
        const enabled = !isStopped && (sections[name]?.enabled ?? byDefault);
        const isBuiltIn = this.builtIn.includes(address);
        return { name, description, address, path, options, enabled, isBuiltIn, runsAt };
      }),
      untrusted,
      problems: [...missing.map(({ problem }) => problem), ...mistakes.flatMap(problemOf)],
      protectedTools: mistakes.flatMap(({ protectedTools }) => protectedTools),
      errors: mistakes.flatMap(({ isError, message }) => (isError && message) || []),
    };
    if (missing.length === 0) this.complete = { discovery, list };
    return list;
  }

  private async load(module: StrategyModule, earlier: readonly Found[]): Promise<Found | MissingModule> {
    const answer = await this.importOnce(module.address);
    const missing = (cause: string): MissingModule => ({
      specifier: module.specifier,
      problem: `The strategy in ${module.path} is not loaded: ${cause}.`,
    });
    if ("problem" in answer) return missing(answer.problem);
    const rival = earlier.find(({ name }) => name === answer.name);
    if (!rival) return { ...module, ...answer };
    return missing(
      this.builtIn.includes(rival.address)
        ? `a built-in is named ${quote(answer.name)} too. Rename it`
        : `${rival.path} is named ${quote(answer.name)} too. Rename or remove one of them`,
    );
  }

  /** Rejects only when the workers fail before the module has had its turn. */
  private async importOnce(address: string): Promise<Answer> {
    const last = failures.get(address);
    if (last && performance.now() < last.retryAt) return { problem: last.problem };
    const importing = this.answers.getOrInsertComputed(address, () => this.importInWorker(address));
    const answer = await importing.catch((error: WorkerFailure) => {
      this.answers.delete(address);
      if (error.culprit === undefined) throw error;
      return { problem: `its import did not finish: ${error.message}. It must not wait, loop or exit there` };
    });
    if ("problem" in answer) {
      this.answers.delete(address);
      const waitMs = last ? last.waitMs * WAIT_GROWTH : FIRST_WAIT_MS;
      failures.set(address, { ...answer, waitMs, retryAt: performance.now() + waitMs });
    }
    return answer;
  }

  /** The worker also checks the strategy's options. */
  private importInWorker(address: string): Promise<Answer> {
    const { strategies: sections, workers } = this.loaded.config;
    const timeoutMs = this.builtIn.includes(address) ? BUILT_IN_TIMEOUT_MS : workers.strategyTimeoutMs;
    const run = (): Promise<Answer> => this.pool.run("load", { address, sections }, { timeoutMs });
    const start = performance.now();
    return run().catch((error: unknown) => {
      // A worker can die of something else. Asking again is cheap, unless the first try was slow.
      if (performance.now() - start >= timeoutMs) throw error;
      return run();
    });
  }
}

function problemOf({ message, isError, stops, protectedTools }: Mistake): string[] {
  if (isError || message === undefined) return [];
  const effects = [
    ...stops.map((name) => `The strategy ${quote(name)} is off`),
    ...(protectedTools.length > 0 ? [`Nothing prunes ${protectedTools.map(quote).join(", ")}`] : []),
  ];
  return [effects.length > 0 ? `${effects.join(". ")} until this is mended: ${message}` : message];
}
