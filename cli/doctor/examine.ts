import { openCodeConfig } from "../../host-opencode/index.ts";
import { createAgentKernel } from "../../host-shared/index.ts";
import { ConfigSource, defaultDataDirectory } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { withScratchFolder } from "../scratch.ts";
import { checkLayers, checkStrategies, checkUntrusted, settingsOf, type Setting } from "./config.ts";
import { checkDataFolder } from "./data-folder.ts";
import type { Check } from "./finding.ts";
import { listPlugins } from "./opencode-config.ts";
import { findOpenCode } from "./opencode-version.ts";
import { checkPlugin, ourEntry } from "./plugin.ts";
import { checkPool } from "./pool.ts";
import { checkRuntime } from "./runtime.ts";

export interface Report {
  readonly checks: readonly Check[];
  readonly settings: readonly Setting[];
}

/** Checks the setup as OpenCode would meet it in `directory`. Changes no config, ledger or statistic. */
export async function examine(
  directory: string,
  openCodeCommand: string,
  projectStrategies: boolean,
): Promise<Report> {
  const { line, finding: version } = await findOpenCode(openCodeCommand);
  const plugins = listPlugins(line, directory, process.env);
  const inOpenCode = { line, directory, pluginOptions: ourEntry(plugins)?.options };
  const config = new ConfigSource(openCodeConfig({ ...inOpenCode, projectStrategies }));
  const isRunByOpenCode = openCodeConfig(inOpenCode)
    .folders()
    .every(({ trust }) => trust === "all");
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
      {
        title: "Strategies",
        findings: [
          ...checkStrategies(loaded, strategies, BUILT_IN_STRATEGIES),
          ...checkUntrusted(strategies, isRunByOpenCode),
        ],
      },
      {
        title: "Workers and data",
        findings: [checkRuntime(process.versions), pool, await checkDataFolder(defaultDataDirectory())],
      },
    ],
    settings: settingsOf(loaded, strategies),
  };
}
