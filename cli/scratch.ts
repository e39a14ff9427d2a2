import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Lends out a private folder. It may hold session text, so it also goes when the user interrupts. */
export async function withScratchFolder<Result>(
  name: string,
  job: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), `dcp-${name}-`));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const exit = (signal: NodeJS.Signals): never => {
    // Added last, so that it runs after the listeners that still write there.
    process.once("exit", remove);
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of SIGNALS) process.once(signal, exit);
  try {
    return await job(folder);
  } finally {
    for (const signal of SIGNALS) process.off(signal, exit);
    remove();
  }
}
