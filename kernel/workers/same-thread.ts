/** For a program without an event loop to keep free, such as a replay. No host may import it. */
import type { LoadedConfig } from "../config/config-source.ts";
import { discover } from "./loading/discover.ts";
import type { Pool } from "./pool.ts";
import type { Task } from "./protocol.ts";
import { PoolScanner, type Scanner } from "./scanner.ts";
import { handle } from "./thread/tasks.ts";

export { countTokens } from "./thread/tokenizer.ts";

/** Does the workers' tasks on this thread, unless the config adds a strategy: that may hang, exit or print. */
export function sameThreadScanner(config: LoadedConfig): Scanner {
  if (discover(config).modules.length > 0) return new PoolScanner();
  const progress = new Int32Array(1);
  const run = (name: string, input: unknown): Promise<unknown> => handle({ name, input, progress } as Task);
  return new PoolScanner({ run: run as Pool["run"], release: () => Promise.resolve(), maxWorkers: 0 });
}
