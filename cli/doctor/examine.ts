import { createAgentKernel } from "../../host-shared/index.ts";
import { ConfigSource, defaultDataDirectory } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { HOST_NAMES, type HostOptions } from "../host-option.ts";
import { chooseHost, configIn, hostsInUse } from "../hosts.ts";
import { withScratchFolder } from "../scratch.ts";
import { checkLayers, checkStrategies, checkUntrusted, settingsOf, type Setting } from "./config.ts";
import { checkDataFolder } from "./data-folder.ts";
import { off, type Check } from "./finding.ts";
import { findHost } from "./host.ts";
import { checkPlugin, ourEntry } from "./plugin.ts";
import { checkPool } from "./pool.ts";
import { checkRuntime } from "./runtime.ts";

export interface Report {
  readonly checks: readonly Check[];
  readonly settings: readonly Setting[];
}

/** Checks the setup as the host would meet it in `directory`. Changes no config, ledger or statistic. */
export async function examine(
  directory: string,
  options: HostOptions,
  projectStrategies: boolean,
): Promise<Report> {
  const host = chooseHost(options);
  const others = hostsInUse()
    .filter((other) => other !== host)
    .map((other) => off(`${HOST_NAMES[other]} is checked with --host ${other}`));
  const { line, finding: version, plugins: pluginsIn } = await findHost(host, options.opencode);
  const plugins = pluginsIn(directory);
  const inHost = { line, directory, pluginOptions: ourEntry(plugins)?.options };
  const config = new ConfigSource(configIn(host, { ...inHost, projectStrategies }));
  const isRunByHost = configIn(host, inHost)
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
      { title: HOST_NAMES[host], findings: [version, ...checkPlugin(plugins), ...others] },
      { title: "Config, lowest priority first", findings: checkLayers(loaded) },
      {
        title: "Strategies",
        findings: [
          ...checkStrategies(loaded, strategies, BUILT_IN_STRATEGIES),
          ...checkUntrusted(strategies, host, isRunByHost),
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
