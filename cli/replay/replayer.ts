import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { type RecordedSession } from "../../host-opencode/index.ts";
import { createAgentKernel, describe, pluginPrompt } from "../../host-shared/index.ts";
import type {
  Account,
  Config,
  ConfigSource,
  Kernel,
  PreparedRequest,
  PruneNotice,
} from "../../kernel/index.ts";
import { hidesAny, tellingLines } from "./blind-edits.ts";
import { modelFor, type PricedModel, type PricingOptions } from "./pricing.ts";
import { inputTokensOf, ModelledProvider } from "./provider.ts";

/** One replayed request. */
export interface Step {
  readonly time: number;
  readonly model: PricedModel;
  readonly account: Account;
  readonly cache: PreparedRequest["cache"];
  /** What this request was the first to leave out. */
  readonly change: PruneNotice | undefined;
  /** Present if the answer edits a file by quoting it. `blind`: pruning had hidden a quoted line. */
  readonly edit: "sighted" | "blind" | undefined;
}

export interface ReplayerOptions {
  readonly config: ConfigSource;
  readonly settings: Config;
  readonly pricing: PricingOptions;
  /** Takes the place of the user's data directory. */
  readonly scratch: string;
  onProblem(this: void, message: string): void;
}

/** Runs recordings through the real kernel, by the recording's clock. */
export class Replayer {
  private readonly prompt: string;
  /** Each session gets a kernel of its own. This one outlasts them, which keeps the workers alive. */
  private readonly keeper: Kernel;

  constructor(private readonly options: ReplayerOptions) {
    const { config, settings, scratch } = options;
    this.prompt = pluginPrompt(settings);
    this.keeper = createAgentKernel({ directory: process.cwd(), dataDirectory: scratch, config });
  }

  strategies(): ReturnType<Kernel["strategies"]> {
    return this.keeper.strategies();
  }

  /** Throws if the kernel cannot bill a request. */
  async *replay(session: RecordedSession): AsyncGenerator<Step> {
    const { id: sessionId, directory, isSubAgent } = session;
    const { config, scratch, pricing, onProblem } = this.options;
    let time = 0;
    let change: PruneNotice | undefined;
    // In a folder that it shared with its parent, a fork would inherit decisions from the parent's future.
    const dataDirectory = await mkdtemp(join(scratch, "session-"));
    const options = { directory, dataDirectory, config, prompt: this.prompt, now: () => time };
    const kernel = createAgentKernel(options, {
      notify: (notice) => (notice.kind === "prune" ? void (change = notice) : onProblem(notice.message)),
      // Nothing is recalled in a replay, so the kernel need not keep copies of what it prunes.
      findCall: () => Promise.resolve(undefined),
    });
    const provider = new ModelledProvider();
    const peak = peakOf(session);
    try {
      for (const { messages: recorded, answer } of session.requests()) {
        time = answer.time;
        change = undefined;
        const model = modelFor(answer.model, peak, pricing);
        const messages = provider.history(recorded);
        const sent = await kernel.prepare({ sessionId, isSubAgent, model, messages });
        if (!sent.account) throw new Error("the kernel could not handle one of its requests");
        const account = provider.answer(answer, model, sent.account);
        const quoted = tellingLines(answer.calls.flatMap((call) => describe(call, directory).quotes));
        const sight = hidesAny(quoted, messages, sent) ? "blind" : "sighted";
        yield { time, model, account, cache: sent.cache, change, edit: quoted.length ? sight : undefined };
      }
    } finally {
      await kernel.dispose();
      await rm(dataDirectory, { recursive: true, force: true });
    }
  }

  dispose(): Promise<void> {
    return this.keeper.dispose();
  }
}

function peakOf(session: RecordedSession): number {
  let peak = 0;
  for (const { answer } of session.requests()) peak = Math.max(peak, inputTokensOf(answer));
  return peak;
}
