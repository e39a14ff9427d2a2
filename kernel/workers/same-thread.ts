/** For a program without an event loop to keep free, such as a replay. No host may import it. */
import { LRUCache } from "lru-cache";
import type { LoadedConfig } from "../config/config-source.ts";
import { discover } from "./loading/discover.ts";
import type { Pool } from "./pool.ts";
import type { Task } from "./protocol.ts";
import { PoolScanner, type Scanner } from "./scanner.ts";
import { handle } from "./thread/tasks.ts";
import { countTokens as countAnew } from "./thread/tokenizer.ts";

/** A replay counts a text for its own bill, and a moment later the kernel does. */
const recentCounts = new LRUCache<string, number>({ max: 200, memoMethod: countAnew });

export function countTokens(text: string): number {
  return recentCounts.memo(text);
}

/** Does the workers' tasks on this thread, unless the config adds a strategy: that may hang, exit or print. */
export function sameThreadScanner(config: LoadedConfig): Scanner {
  if (discover(config).modules.length > 0) return new PoolScanner();
  const progress = new Int32Array(1);
  const run = (name: string, input: unknown): Promise<unknown> =>
    name === "count"
      ? Promise.resolve((input as string[]).map(countTokens))
      : handle({ name, input, progress } as Task);
  return new PoolScanner({ run: run as Pool["run"], release: () => Promise.resolve(), maxWorkers: 0 });
}
