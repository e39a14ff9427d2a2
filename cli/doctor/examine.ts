import { createAgentKernel } from "../../host-shared/index.ts";
import { ConfigSource, defaultDataDirectory } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { withScratchFolder } from "../scratch.ts";
import { checkLayers, checkStrategies, settingsOf, type Setting } from "./config.ts";
import { checkDataFolder } from "./data-folder.ts";
import type { Check } from "./finding.ts";
import { listPlugins } from "./opencode-config.ts";
import { findOpenCode } from "./opencode-version.ts";
import { checkPlugin, ourEntry } from "./plugin.ts";
import { checkPool } from "./pool.ts";

export interface Report {
  readonly checks: readonly Check[];
  readonly settings: readonly Setting[];
}

/** Checks the setup as OpenCode would meet it in `directory`. Changes no config, ledger or statistic. */
export async function examine(directory: string, openCodeCommand: string): Promise<Report> {
  const { line, finding: version } = await findOpenCode(openCodeCommand);
  const plugins = listPlugins(line, directory, process.env);
  const config = new ConfigSource({ directory, pluginOptions: ourEntry(plugins)?.options });
  const loaded = await config.current();
  const [pool, strategies] = await withScratchFolder("doctor", async (dataDirectory) => {
    // Made first, so that the worker of the pool's check stays to load the strategies.
    const kernel = createAgentKernel({ directory, dataDirectory, config });
    try {
      return [await checkPool(directory, dataDirectory), await kernel.strategies()] as const;
    } finally {
      await kernel.dispose();
    }
  });
  return {
    checks: [
      { title: "OpenCode", findings: [version, ...checkPlugin(plugins)] },
      { title: "Config, lowest priority first", findings: checkLayers(loaded) },
      { title: "Strategies", findings: checkStrategies(loaded, strategies, BUILT_IN_STRATEGIES) },
      { title: "Workers and data", findings: [pool, await checkDataFolder(defaultDataDirectory())] },
    ],
    settings: settingsOf(loaded, strategies),
  };
}
