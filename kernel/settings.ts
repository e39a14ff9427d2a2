import type { Logger } from "pino";
import type { LoadedConfig } from "./config/config-source.ts";
import type { Config } from "./config/schema.ts";
import type { KernelOptions } from "./kernel-options.ts";
import { StrategyLoader, type StrategyList } from "./workers/loading/load-strategies.ts";
import type { Notifier } from "./notifier.ts";
import type { Pool } from "./workers/pool.ts";
import { createProtection, type Protection } from "./protection/protection.ts";

/** A config and what is derived from it. */
export interface Settings {
  readonly config: Config;
  readonly protection: Protection;
  /** Its `errors` include the config's own. Starts the pool on first use, and never rejects. */
  strategies(): Promise<StrategyList>;
}

export class SettingsSource {
  private readonly derived = new WeakMap<LoadedConfig, Settings>();

  constructor(
    private readonly options: KernelOptions,
    private readonly pool: Pool,
    private readonly notifier: Notifier,
    private readonly log: Logger,
  ) {}

  /** Never rejects. The user hears of each mistake in the config once. */
  async current(): Promise<Settings> {
    const loaded = await this.options.config.current();
    if (!this.derived.has(loaded)) this.derived.set(loaded, this.derive(loaded));
    return this.derived.get(loaded)!;
  }

  private derive(loaded: LoadedConfig): Settings {
    const { config, errors, notices } = loaded;
    this.log.level = config.debug ? "debug" : "warn";
    this.pool.maxWorkers = config.workers.max;
    this.report(errors, notices);

    const loader = new StrategyLoader(this.options.strategies, loaded, this.pool);
    const protecting = (tools: readonly string[]): Protection => {
      const commands = { ...config.commands, protectedTools: [...config.commands.protectedTools, ...tools] };
      return createProtection({ ...config, commands }, this.options.directory, this.options.host);
    };
    const configured = protecting([]);
    // Tools that a faulty section tries to protect get no new edit. Like any mistake, it undoes no old one.
    let forNewEdits = configured;
    return {
      config,
      protection: (call, attempt) => (attempt.action === "stay" ? configured : forNewEdits)(call, attempt),
      strategies: async () => {
        const list = await loader.current();
        forNewEdits = list.protectedTools.length > 0 ? protecting(list.protectedTools) : configured;
        this.report(list.errors, list.problems);
        return { ...list, errors: [...errors, ...list.errors] };
      },
    };
  }

  private report(errors: readonly string[], others: readonly string[]): void {
    if (errors.length > 0) {
      this.notifier.problem({
        message: ["Nothing new is pruned until this is mended:", ...errors].join("\n"),
      });
    }
    for (const message of others) this.notifier.problem({ message });
  }
}
