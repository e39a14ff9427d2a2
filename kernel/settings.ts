import type { LoadedConfig } from "./config/config-source.ts";
import type { Config } from "./config/schema.ts";
import type { KernelOptions } from "./host.ts";
import type { Log } from "./log.ts";
import type { Notifier } from "./notifier.ts";
import type { OwnPrompt } from "./pipeline/read.ts";
import { createProtection, type Protection } from "./protection/protection.ts";
import { estimateTokens } from "./support/estimate.ts";
import { fingerprint } from "./support/fingerprint.ts";
import type { StrategyList } from "./workers/loading/load-strategies.ts";
import type { Scanner } from "./workers/scanner.ts";

/** A config and what is derived from it. */
export interface Settings {
  readonly config: Config;
  /** The project folder. */
  readonly directory: string;
  readonly protection: Protection;
  readonly prompt: OwnPrompt;
  /** Its `errors` include the config's own. Starts the pool on first use, and never rejects. */
  readonly strategies: () => Promise<StrategyList>;
  readonly hasLoadedStrategies: () => boolean;
}

export class SettingsSource {
  private readonly derived = new WeakMap<LoadedConfig, Settings>();

  constructor(
    private readonly options: KernelOptions,
    private readonly scanner: Scanner,
    private readonly notifier: Notifier,
    private readonly log: Log,
  ) {}

  /** Never rejects. The user hears of each mistake in the config once. */
  async current(): Promise<Settings> {
    const loaded = await this.options.config.current();
    return this.derived.getOrInsertComputed(loaded, () => this.derive(loaded));
  }

  private derive(loaded: LoadedConfig): Settings {
    const { config, errors, notices } = loaded;
    const { directory, host, prompt = "", strategies } = this.options;
    this.log.level = config.debug ? "debug" : "warn";
    this.report(errors, notices);

    const load = this.scanner.loader(strategies, loaded);
    const configured = createProtection(config, directory, host);
    // Tools that a faulty section tries to protect get no new edit. Like any mistake, it undoes no old one.
    let forNewEdits = configured;
    let hasLoaded = false;
    return {
      hasLoadedStrategies: () => hasLoaded,
      config,
      directory,
      protection: (call, attempt, session) =>
        (attempt.action === "stay" ? configured : forNewEdits)(call, attempt, session),
      prompt: { fingerprint: fingerprint(prompt), tokens: estimateTokens(prompt) },
      strategies: async () => {
        const list = await load();
        hasLoaded = true;
        const { protectedTools } = list;
        forNewEdits =
          protectedTools.length > 0 ? createProtection(config, directory, host, protectedTools) : configured;
        this.report(list.errors, list.problems);
        return { ...list, errors: [...errors, ...list.errors] };
      },
    };
  }

  private report(errors: readonly string[], others: readonly string[]): void {
    if (errors.length > 0)
      this.notifier.problem(["Nothing new is pruned until this is mended:", ...errors].join("\n"));
    for (const message of others) this.notifier.problem(message);
  }
}
