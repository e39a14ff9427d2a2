import { setImmediate } from "node:timers/promises";
import { pluginPrompt, type Recording } from "../../host-shared/index.ts";
import {
  inputOf,
  sum,
  type ConfigSource,
  type LoadedConfig,
  type Message,
  type Services,
  type StrategyList,
} from "../../kernel/index.ts";
import { countTokens, sameThreadScanner } from "../../kernel/workers/same-thread.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import type { ReplayOptions } from "./command.ts";
import { configFor } from "./config.ts";
import { isPrompt } from "./logs/transcript.ts";
import { modelsFor, type PricedModel } from "./pricing.ts";
import { Column, NO_PLUGIN, type Exchange } from "./simulation/column.ts";
import { KernelPlugin, type News } from "./simulation/kernel-plugin.ts";
import { Readings } from "./simulation/needs.ts";
import { Provider } from "./simulation/provider.ts";
import { tokensOf } from "./simulation/request.ts";

/** About the size of OpenCode's system text and tool definitions, for a recording that does not tell. */
const USUAL_HOST_PROMPT_TOKENS = 10_000;

export type Side = "without" | "with";

/** One recorded reply, in both columns. */
export interface Step extends Record<Side, Exchange>, News {
  readonly model: PricedModel;
  /** The plugin's prompt and markers. */
  readonly overheadTokens: number;
  /** True if the reply edits a file by quoting it. */
  readonly isEdit: boolean;
}

export interface Replay {
  readonly steps: readonly Step[];
  /** How many the user had typed by the last request, and how many of those it holds. */
  readonly prompts: number;
  readonly promptsKept: Record<Side, number>;
  /** What the kernel would have told the user, such as that a strategy failed. */
  readonly problems: readonly string[];
}

/** Runs recordings through the real kernel, by the recording's clock. */
export class Replayer {
  private readonly prompt: string;

  private constructor(
    private readonly options: ReplayOptions,
    private readonly config: ConfigSource,
    readonly loaded: LoadedConfig,
    private readonly scanner: Services["scanner"],
    readonly strategies: StrategyList,
  ) {
    this.prompt = pluginPrompt(loaded.config);
  }

  static async open(options: ReplayOptions): Promise<Replayer> {
    const config = configFor(options);
    const loaded = await config.current();
    const scanner = sameThreadScanner(loaded);
    const strategies = await scanner.loader(BUILT_IN_STRATEGIES, loaded)();
    return new Replayer(options, config, loaded, scanner, strategies);
  }

  /** Rejects if the kernel cannot handle a request. */
  async replay(recording: Recording, onStep?: (done: number) => void): Promise<Replay> {
    const { config: settings, notices } = this.loaded;
    const readings = new Readings(recording.messages, recording.directory);
    const plugin = new KernelPlugin(recording, {
      config: this.config,
      prompt: this.prompt,
      describe: (call) => readings.factsOf(call),
      // Each session has a kernel of its own, and all have the same strategies.
      scanner: {
        loader: () => () => Promise.resolve(this.strategies),
        open: (onFailure) => this.scanner.open(onFailure),
        close: () => Promise.resolve(),
      },
    });
    const hostPrompt = this.options.hostPrompt ?? hostPromptOf(recording);
    const ownPrompt = countTokens(this.prompt);
    const columns = {
      without: new Column(NO_PLUGIN, new Provider(settings, hostPrompt), readings),
      with: new Column(plugin, new Provider(settings, hostPrompt + ownPrompt), readings),
    };
    const modelOf = modelsFor(recording, this.options);
    const steps: Step[] = [];
    const prompts: Message[] = [];
    try {
      for (const [index, message] of answered(recording).entries()) {
        if (message.role === "assistant" && index > 0) {
          const model = modelOf(message.model);
          const needs = readings.needsOf(message);
          const news = plugin.startStep(message.time);
          const without = await columns.without.answer(message, model, needs);
          const pruned = await columns.with.answer(message, model, needs);
          const overheadTokens = ownPrompt * (pruned.isRefetched ? 2 : 1) + pruned.markerTokens;
          const isEdit = needs.lines.length > 0;
          steps.push({ model, without, with: pruned, ...news, overheadTokens, isEdit });
          onStep?.(steps.length);
          // Meanwhile files are read, other threads answer and the user may interrupt.
          await setImmediate();
        } else if (message.isSummary && index > 0) {
          // The other recorded compactions came of a size that neither column need have here.
          if (message.isManual) for (const column of Object.values(columns)) column.orderCompaction();
          continue;
        } else {
          for (const column of Object.values(columns)) column.add(message);
          if (isPrompt(message)) prompts.push(message);
        }
        readings.add(message);
      }
    } finally {
      await plugin.dispose();
    }
    const promptsKept = {
      without: columns.without.countShown(prompts),
      with: columns.with.countShown(prompts),
    };
    // Each kernel repeats the config's notices, which are no failure.
    const problems = plugin.problems.filter((message) => !notices.includes(message));
    return { steps, prompts: prompts.length, promptsKept, problems };
  }

  dispose(): Promise<void> {
    return this.scanner.close();
  }
}

export function requestCountOf({ messages }: Recording): number {
  return sum(messages.slice(1), ({ role }) => Number(role === "assistant"));
}

function answered({ messages }: Recording): Recording["messages"] {
  return messages.slice(0, messages.findLastIndex(({ role }) => role === "assistant") + 1);
}

/** No recording holds the host's system text and tools, but the first reply's usage counts them. */
function hostPromptOf({ messages }: Recording): number {
  const first = messages.findIndex(({ role }) => role === "assistant");
  const usage = messages[first]?.usage;
  const unexplained = usage ? inputOf(usage) - sum(messages.slice(0, first), tokensOf) : 0;
  return unexplained > 0 ? unexplained : USUAL_HOST_PROMPT_TOKENS;
}
