import { fileURLToPath } from "node:url";
import type { LoadedConfig } from "../../config/loaded-config.ts";
import { quote } from "../../config/wording.ts";
import type { Pool } from "../pool.ts";
import type { LoadedStrategy, RunnableStrategy } from "../protocol.ts";
import { messageOf } from "../../support/errors.ts";
import { discover, type Absentee, type StrategyModule } from "./discover.ts";
import { Importer } from "./importer.ts";
import { optionMistakes, straySections } from "./sections.ts";

export interface InstalledStrategy extends RunnableStrategy {
  /** The file of its module. */
  readonly path: string;
  readonly description: string;
  readonly enabled: boolean;
}

export interface StrategyList {
  readonly strategies: readonly InstalledStrategy[];
  /** One message per mistake that stops a strategy. The others run. */
  readonly problems: readonly string[];
  /** Mistakes that may have cost a protection. Like any config error, they stop new pruning. */
  readonly errors: readonly string[];
}

type Found = StrategyModule & LoadedStrategy;

/** The strategies of one config: the built-in ones, and those that the user has added. */
export class StrategyLoader {
  private readonly builtIn: readonly StrategyModule[];
  private readonly importer: Importer;

  constructor(
    addresses: readonly string[],
    private readonly loaded: LoadedConfig,
    pool: Pool,
  ) {
    this.builtIn = addresses.map((address) => ({
      address,
      path: fileURLToPath(address),
      specifier: address,
      isBuiltIn: true,
    }));
    this.importer = new Importer(loaded.config, pool);
  }

  /** Looks at the files each time, and imports only what is new or changed. Never rejects. */
  current(): Promise<StrategyList> {
    return this.list().catch((error: unknown) => ({
      strategies: [],
      problems: [`No strategy could be loaded: ${messageOf(error)}. The next request tries again.`],
      errors: [],
    }));
  }

  private async list(): Promise<StrategyList> {
    const { loaded } = this;
    const found = new Map<string, Found>();
    const absentees: Absentee[] = [];
    const added = discover(loaded).filter(
      (each) => !this.builtIn.some(({ path }) => "path" in each && each.path === path),
    );
    for (const module of [...this.builtIn, ...added]) {
      const outcome = "problem" in module ? module : await this.load(module, found);
      if ("problem" in outcome) absentees.push(outcome);
      else found.set(outcome.name, outcome);
    }

    const mistakes = [
      ...absentees.map(({ problem }) => ({ message: problem, isGrave: false })),
      ...[...found.values()].flatMap((each) => optionMistakes(each, each.isBuiltIn, loaded)),
      ...straySections([...found.keys()], absentees, loaded),
    ];
    return {
      strategies: [...found.values()].map((each) => install(each, loaded)),
      problems: mistakes.filter(({ isGrave }) => !isGrave).map(({ message }) => message),
      errors: mistakes.filter(({ isGrave }) => isGrave).map(({ message }) => message),
    };
  }

  private async load(module: StrategyModule, earlier: ReadonlyMap<string, Found>): Promise<Found | Absentee> {
    const answer = await this.importer.load(module);
    const absent = (cause: string): Absentee => ({
      specifier: module.specifier,
      problem: `The strategy in ${module.path} is not loaded: ${cause}.`,
    });
    if ("problem" in answer) return absent(answer.problem);
    const rival = earlier.get(answer.name);
    if (!rival) return { ...module, ...answer };
    return absent(
      rival.isBuiltIn
        ? `a built-in is named ${quote(answer.name)} too. Rename it`
        : `${rival.path} is named ${quote(answer.name)} too. Rename or remove one of them`,
    );
  }
}

function install(found: Found, { config }: LoadedConfig): InstalledStrategy {
  const { name, description, address, path, options, optionProblems, enabledByDefault, follows } = found;
  const byDefault =
    enabledByDefault && (follows === undefined || config.strategies[follows]?.enabled !== false);
  const enabled = optionProblems.length === 0 && (config.strategies[name]?.enabled ?? byDefault);
  return { name, description, address, path, options, enabled };
}
