import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Piscina } from "piscina";
import type { Recording } from "../../host-shared/index.ts";
import type { ReplayOptions } from "./command.ts";
import type { Replay, Replayer } from "./replayer.ts";

/** Each has to load and warm up, and this thread reads the files for all. */
const MAX_THREADS = 4;

/** Replays one session on this thread and, when that is busy, others on the machine's other cores. */
export class Threads {
  readonly count = Math.min(MAX_THREADS, availableParallelism());
  private others: Piscina | undefined;
  private isBusy = false;

  constructor(
    private readonly replayer: Replayer,
    private readonly options: ReplayOptions,
  ) {}

  /** At most `count` at a time. Only this thread reports its steps. */
  replay(recording: Recording, onStep: (done: number) => void): Promise<Replay> {
    if (this.isBusy) return (this.others ??= this.start()).run(recording) as Promise<Replay>;
    this.isBusy = true;
    return this.replayer.replay(recording, onStep).finally(() => (this.isBusy = false));
  }

  async dispose(): Promise<void> {
    await this.others?.destroy();
  }

  private start(): Piscina {
    const entry = import.meta.url.endsWith(".ts") ? "../../entries/source-replayer.js" : "./thread.js";
    return new Piscina({
      filename: fileURLToPath(new URL(entry, import.meta.url)),
      workerData: this.options,
      minThreads: 0,
      maxThreads: this.count - 1,
      idleTimeout: Infinity,
      // A thread's own workers, if it has any, need its event loop.
      atomics: "disabled",
    });
  }
}
