import { readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import type { Totals } from "../planning/accounts.ts";
import { isMissing } from "../support/errors.ts";
import { Queue } from "../support/queue.ts";
import { timeSlice } from "../support/time-slice.ts";
import { writePrivateFile, writePrivateFileLater, type DataDirectory } from "./data-directory.ts";
import { FORMAT_VERSION } from "./entry.ts";

const WRITE_DELAY_MS = 1000;

interface Stored {
  readonly version: number;
  readonly totals: Totals;
}

/**
 * Each session's totals in a small file of its own, so that processes never write to the same one and
 * all-time figures need no ledger. The files hold numbers only and outlive their sessions.
 */
export class Statistics {
  private readonly unwritten = new Map<string, Totals>();
  private readonly writes = new Queue();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly data: DataDirectory,
    private readonly log: Logger,
  ) {}

  /** Written a little later, off the request's path. */
  update(name: string, totals: Totals): void {
    this.unwritten.set(name, totals);
    if (this.timer) return;
    this.timer = setTimeout(() => void this.flush(), WRITE_DELAY_MS).unref();
    process.once("exit", this.flushAtExit);
  }

  /** Never rejects. Replacing a file can take milliseconds, which the event loop need not wait for. */
  flush(): Promise<void> {
    return this.writes.run(async () => {
      for (const [file, text] of this.takeUnwritten()) {
        await writePrivateFileLater(file, text).catch((error: unknown) => this.logFailure(error));
      }
    });
  }

  private readonly flushAtExit = (): void => {
    try {
      for (const [file, text] of this.takeUnwritten()) writePrivateFile(file, text);
    } catch (error) {
      this.logFailure(error);
    }
  };

  private takeUnwritten(): [file: string, text: string][] {
    clearTimeout(this.timer);
    this.timer = undefined;
    process.off("exit", this.flushAtExit);
    const updates = [...this.unwritten];
    this.unwritten.clear();
    return updates.flatMap(([name, totals]) => {
      // Another process may have taken the session further, or a newer version may own the file.
      const before = this.read(`${name}.json`);
      if (before && (before.version > FORMAT_VERSION || before.totals.requests > totals.requests)) return [];
      const stored: Stored = { version: FORMAT_VERSION, totals };
      return [[join(this.data.statistics, `${name}.json`), JSON.stringify(stored)]];
    });
  }

  private logFailure(error: unknown): void {
    this.log.warn({ err: error }, "statistics were not written");
  }

  /** The totals of every session. Never rejects: a file that cannot be read is logged and left out. */
  async all(): Promise<Totals[]> {
    await this.flush();
    const files = (await readdir(this.data.statistics).catch(() => [])).filter((file) =>
      file.endsWith(".json"),
    );
    const all: Totals[] = [];
    for (const file of files) {
      const stored = this.read(file);
      if (stored?.version === FORMAT_VERSION) all.push(stored.totals);
      if (timeSlice.isOver) await timeSlice.giveWay();
    }
    return all;
  }

  private read(file: string): Stored | undefined {
    try {
      const stored = JSON.parse(readFileSync(join(this.data.statistics, file), "utf8")) as Stored;
      return stored.version > FORMAT_VERSION || stored.totals.requests >= 0 ? stored : undefined;
    } catch (error) {
      if (!isMissing(error)) this.log.warn({ err: error, file }, "statistics were not read");
      return undefined;
    }
  }
}
