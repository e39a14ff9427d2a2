import { createAgentKernel, type Recording } from "../../../host-shared/index.ts";
import {
  NO_STORE,
  silentLog,
  type Account,
  type Call,
  type Conversation,
  type Host,
  type Kernel,
  type KernelOptions,
  type Message,
  type Model,
  type Outgoing,
  type PruneNotice,
  type Services,
} from "../../../kernel/index.ts";
import type { Plugin } from "./column.ts";

type Parts = Pick<KernelOptions, "config" | "prompt"> & Pick<Host, "describe"> & Pick<Services, "scanner">;

/** What the kernel had to say during one step. */
export interface News {
  /** What this step's requests were the first to leave out. */
  readonly changes: PruneNotice[];
  /** How much each strategy keeps out of the stored history. */
  savedBy: Account["savedBy"];
}

/** The real kernel for one recording, by the recording's clock. */
export class KernelPlugin implements Plugin {
  readonly problems: string[] = [];
  private readonly kernel: Kernel;
  private time = 0;
  private news: News = { changes: [], savedBy: {} };

  constructor(
    private readonly recording: Recording,
    { config, prompt, describe, scanner }: Parts,
  ) {
    this.kernel = createAgentKernel(
      { config, prompt, directory: recording.directory },
      {
        describe,
        canFold: true,
        notify: (notice) =>
          void (notice.kind === "prune"
            ? this.news.changes.push(notice)
            : this.problems.push(notice.message)),
      },
      { scanner, store: storeInMemory(), log: silentLog(), clock: () => this.time },
    );
  }

  /** The result fills as the step's requests are prepared. */
  startStep(time: number): News {
    this.time = time;
    return (this.news = { changes: [], savedBy: {} });
  }

  async prepare(messages: readonly Message[], model: Model): Promise<Outgoing> {
    const prepared = await this.kernel.prepare(this.conversationOf(messages, model));
    if (!prepared.account) throw new Error("the kernel could not handle one of its requests");
    this.news.savedBy = prepared.account.savedBy;
    return prepared;
  }

  beforeCompaction(messages: readonly Message[], model: Model): Promise<Outgoing> {
    return this.kernel.beforeCompaction(this.conversationOf(messages, model));
  }

  dispose(): Promise<void> {
    return this.kernel.dispose();
  }

  private conversationOf(messages: readonly Message[], model: Model): Conversation {
    const { id: sessionId, isSubAgent } = this.recording;
    return { sessionId, isSubAgent, model, messages, pruningTools: ["discard", "extract"] };
  }
}

/** Holds only the originals, from which the kernel repeats the user's words after a compaction. */
function storeInMemory(): Services["store"] {
  const kept = new Map<string, Call>();
  return {
    ...NO_STORE,
    session: (id) => ({
      ...NO_STORE.session(id),
      originals: {
        ...NO_STORE.session(id).originals,
        keep: (originals) => Promise.resolve(originals.forEach(({ key, call }) => kept.set(key, call))),
        find: (key) => Promise.resolve(kept.get(key)),
      },
    }),
  };
}
