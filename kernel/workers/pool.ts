import { fileURLToPath } from "node:url";
import { Piscina } from "piscina";
import { within } from "../support/deadline.ts";
import { messageOf } from "../support/errors.ts";
import type { Task, Tasks } from "./protocol.ts";

const SPARE_WORKER_LIFETIME_MS = 30_000;
const CHECKS_PER_TIMEOUT = 4;
/** An import may have to compile TypeScript first. */
const TIMEOUTS_PER_IMPORT = 3;
const CLOSING_MS = 2000;
/** Earlier releases of Bun cannot end a worker that waits in `Atomics.wait`, and the host would never exit. */
const CAN_END_WAITING_WORKER =
  (process.versions.bun?.localeCompare("1.4.4", "en", { numeric: true }) ?? 0) >= 0;

type LoadBalancer = NonNullable<Piscina["options"]["loadBalancer"]>;

/** Remembers the worker that holds a session's history. */
export interface Affinity {
  workerId?: number;
}

export interface RunOptions {
  readonly affinity?: Affinity;
  /** How long any one strategy may run before its worker is ended. */
  readonly timeoutMs?: number;
}

/** A task ended with its worker. */
export class WorkerFailure extends Error {
  constructor(
    message: string,
    /** The position in the task of the strategy that was running, if one was. */
    readonly culprit: number | undefined,
  ) {
    super(message);
  }
}

/** The process's workers. They start with the first task and never keep the process alive. */
export class Pool {
  private static shared: Pool | undefined;
  private users = 0;
  private piscina: Piscina | undefined;
  /** Takes effect when the workers next start. */
  maxWorkers = 1;

  /** All kernels of a process share one pool. Each must `release` it. */
  static acquire(): Pool {
    Pool.shared ??= new Pool();
    Pool.shared.users++;
    return Pool.shared;
  }

  async release(): Promise<void> {
    if (--this.users > 0) return;
    const { piscina } = this;
    this.piscina = undefined;
    // A worker in a call that blocks, such as a strategy's `execSync`, ends only when that call does.
    if (piscina) await within(CLOSING_MS, piscina.destroy(), "").catch(() => undefined);
  }

  /** Rejects with a `WorkerFailure` only. */
  async run<Name extends keyof Tasks>(
    name: Name,
    input: Tasks[Name]["input"],
    { affinity = {}, timeoutMs }: RunOptions = {},
  ): Promise<Tasks[Name]["output"]> {
    // Sharing memory with a worker takes time, and only a watchdog needs it.
    const Memory = timeoutMs === undefined ? ArrayBuffer : SharedArrayBuffer;
    const progress = new Int32Array(new Memory(Int32Array.BYTES_PER_ELEMENT));
    const task = { name, input, progress, [Piscina.queueOptionsSymbol]: affinity } as Task;
    const watchdog = timeoutMs === undefined ? undefined : watch(progress, timeoutMs);
    try {
      if (this.users === 0) throw new Error("the pool is closed");
      this.piscina ??= startWorkers(this.maxWorkers);
      const answer = (await this.piscina.run(task, { signal: watchdog?.signal })) as string;
      return JSON.parse(answer) as Tasks[Name]["output"];
    } catch (error) {
      const running = Atomics.load(progress, 0);
      const cause = messageOf(watchdog?.signal.aborted ? watchdog.signal.reason : error);
      throw new WorkerFailure(cause, running === 0 ? undefined : Math.abs(running) - 1);
    } finally {
      watchdog?.stop();
    }
  }
}

function startWorkers(maxThreads: number): Piscina {
  const piscina = new Piscina({
    filename: fileURLToPath(workerEntry()),
    minThreads: 1,
    maxThreads,
    idleTimeout: SPARE_WORKER_LIFETIME_MS,
    recordTiming: false,
    // An idle worker blocks, so that nothing which a strategy left behind runs where no watchdog sees it.
    atomics: CAN_END_WAITING_WORKER ? "sync" : "disabled",
    // The lower these are, the sooner Node collects. The largest history fits. Bun ignores them.
    resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 1024 },
    loadBalancer: preferLastWorker,
  });
  // A worker that dies between tasks is replaced, and the next task sends its history again.
  return piscina.on("error", () => undefined);
}

function workerEntry(): URL {
  const isCompiled = !import.meta.url.endsWith(".ts");
  return new URL(isCompiled ? "./thread/main.js" : "../../entries/source-worker.js", import.meta.url);
}

const preferLastWorker: LoadBalancer = (task, workers) => {
  const affinity = (task as unknown as Record<symbol, Affinity>)[Piscina.queueOptionsSymbol]!;
  const isIdle = ({ currentUsage }: (typeof workers)[number]): boolean => currentUsage === 0;
  const worker = workers.find(({ id }) => id === affinity.workerId) ?? workers.find(isIdle);
  if (!worker || !isIdle(worker)) return null;
  affinity.workerId = worker.id;
  return worker;
};

/** Aborts once one strategy has run for too long. Time in the queue and the worker's start do not count. */
function watch(progress: Int32Array, timeoutMs: number): { signal: AbortSignal; stop: () => void } {
  const controller = new AbortController();
  let running = 0;
  let checks = 0;
  const timer = setInterval(() => {
    const now = Atomics.load(progress, 0);
    checks = now !== 0 && now === running ? checks + 1 : 0;
    running = now;
    const timeouts = now < 0 ? TIMEOUTS_PER_IMPORT : 1;
    if (checks >= timeouts * CHECKS_PER_TIMEOUT)
      controller.abort(`it ran for more than ${timeouts * timeoutMs} ms`);
  }, timeoutMs / CHECKS_PER_TIMEOUT).unref();
  return { signal: controller.signal, stop: () => clearInterval(timer) };
}
