import { ConfigSource, type LoadedConfig } from "../../kernel/index.ts";
import { chooseHost, configIn } from "../hosts.ts";
import type { ReplayOptions } from "./command.ts";
import { cacheSettings } from "./pricing.ts";

/** No user waits for a replayed request, and a busy machine must not change the result. */
const PATIENT_WORKERS = { deadlineMs: 600_000, strategyTimeoutMs: 10_000 };

/** Read once, so that all sessions of a report have the same settings. */
class FixedConfig extends ConfigSource {
  private loaded: Promise<LoadedConfig> | undefined;

  override current(): Promise<LoadedConfig> {
    return (this.loaded ??= super.current());
  }
}

export function configFor(options: ReplayOptions): ConfigSource {
  // A user may keep the plugin switched off until a replay has convinced them.
  const pluginOptions = { enabled: true, workers: PATIENT_WORKERS, cache: cacheSettings(options) };
  const { config: file, projectStrategies = false } = options;
  return new FixedConfig(
    configIn(chooseHost(options), { directory: process.cwd(), pluginOptions, file, projectStrategies }),
  );
}
