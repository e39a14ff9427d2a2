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
  readonly count: number;
  private readonly others: Piscina | undefined;
  private isBusy = false;

  constructor(
    private readonly replayer: Replayer,
    options: ReplayOptions,
    sessions: number,
  ) {
    this.count = Math.min(MAX_THREADS, availableParallelism(), sessions);
    this.others = this.count > 1 ? startThreads(this.count - 1, options) : undefined;
  }

  /** At most `count` at a time. Only this thread reports its steps. */
  replay(recording: Recording, onStep: (done: number) => void): Promise<Replay> {
    if (this.isBusy) return this.others!.run(recording) as Promise<Replay>;
    this.isBusy = true;
    return this.replayer.replay(recording, onStep).finally(() => (this.isBusy = false));
  }

  async dispose(): Promise<void> {
    await this.others?.destroy();
  }
}

function startThreads(count: number, workerData: ReplayOptions): Piscina {
  const entry = import.meta.url.endsWith(".ts") ? "../../entries/source-replayer.js" : "./thread.js";
  const filename = fileURLToPath(new URL(entry, import.meta.url));
  // A thread's own workers, if it has any, need its event loop, which atomics would block.
  const pool = new Piscina({
    filename,
    workerData,
    minThreads: count,
    maxThreads: count,
    atomics: "disabled",
  });
  // A thread that dies fails its session, and one that dies between two is replaced.
  return pool.on("error", () => undefined);
}
