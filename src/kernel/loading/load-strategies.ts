import type { LoadedConfig } from "../config/loaded-config.ts";
import { keyName, nearestName } from "../config/wording.ts";
import type { Pool } from "../pool/pool.ts";
import type { LoadedStrategy, RunnableStrategy } from "../pool/protocol.ts";
import { messageOf } from "../support/errors.ts";

/** An import may have to compile TypeScript first. */
const IMPORT_TIMEOUTS = 3;

export interface InstalledStrategy extends RunnableStrategy {
  readonly description: string;
  readonly enabled: boolean;
}

export interface StrategyList {
  readonly strategies: readonly InstalledStrategy[];
  /** One message per strategy that cannot run. The others can. */
  readonly problems: readonly string[];
  /** Mistakes that may have cost a protection. Like any config error, they stop new pruning. */
  readonly errors: readonly string[];
}

/** Imports each strategy in the pool and checks its options there. Never rejects. */
export async function loadStrategies(
  builtIn: readonly string[],
  loaded: LoadedConfig,
  pool: Pool,
): Promise<StrategyList> {
  const { strategies: sections, workers } = loaded.config;
  const found = new Map<string, LoadedStrategy & { address: string }>();
  const problems: string[] = [];
  for (const address of builtIn) {
    const answer = await pool
      .run("load", { address, sections }, { timeoutMs: workers.strategyTimeoutMs * IMPORT_TIMEOUTS })
      .catch((error: unknown) => ({ problem: messageOf(error) }));
    if ("problem" in answer) problems.push(`The strategy at ${address} cannot be loaded: ${answer.problem}`);
    else if (found.has(answer.name)) problems.push(`Two strategies are named "${answer.name}": ${address}`);
    else found.set(answer.name, { ...answer, address });
  }

  const strategies = [...found.values()].map(({ name, optionProblems, follows, ...strategy }) => {
    for (const { path, message } of optionProblems) {
      const key = ["strategies", name, ...path];
      problems.push(`${loaded.originOf(key)}: ${keyName(key)}: ${message}`);
    }
    const byDefault = strategy.enabledByDefault && (!follows || sections[follows]?.enabled !== false);
    const enabled = optionProblems.length === 0 && (sections[name]?.enabled ?? byDefault);
    return { ...strategy, name, enabled };
  });

  const errors: string[] = [];
  for (const [name, section] of Object.entries(sections)) {
    if (found.has(name)) continue;
    const key = ["strategies", name];
    const nearest = nearestName(name, [...found.keys()]);
    const mayProtect = section.protectedTools.length > 0 || section.enabled === false;
    (mayProtect ? errors : problems).push(
      `${loaded.originOf(key)}: ${keyName(key)}: no such strategy. Did you mean "${nearest}"?`,
    );
  }
  return { strategies, problems, errors };
}
