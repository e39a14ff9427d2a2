import { readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Log } from "../log.ts";
import type { Totals } from "../planning/accounts.ts";
import { isMissing } from "../support/errors.ts";
import { inSlices } from "../support/deadline.ts";
import { writePrivateFile, writePrivateFileLater } from "./private-files.ts";
import { FORMAT_VERSION, migrate, type TotalsRecord } from "./records.ts";

const WRITE_DELAY_MS = 1000;

interface Stored {
  readonly version: number;
  readonly totals: TotalsRecord;
}

/**
 * Each session's totals in a small file of its own, so that processes never write to the same one and
 * all-time figures need no ledger. The files hold numbers only and outlive their sessions.
 */
export class Statistics {
  private readonly unwritten = new Map<string, Totals>();
  private readonly inTurn = pLimit(1);
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly log: Log,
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
    return this.inTurn(async () => {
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
      return [[join(this.folder, `${name}.json`), JSON.stringify(stored)]];
    });
  }

  private logFailure(error: unknown): void {
    this.log.warn({ err: error }, "statistics were not written");
  }

  /** The totals of every session. Never rejects: a file that cannot be read is logged and left out. */
  async all(): Promise<Totals[]> {
    await this.flush();
    const files = (await readdir(this.folder).catch(() => [])).filter((file) => file.endsWith(".json"));
    const all: Totals[] = [];
    await inSlices(files, (file) => {
      const stored = this.read(file);
      if (stored && stored.version <= FORMAT_VERSION) all.push(migrate(stored, stored.version).totals!);
    });
    return all;
  }

  private read(file: string): Stored | undefined {
    try {
      const stored = JSON.parse(readFileSync(join(this.folder, file), "utf8")) as Stored;
      return stored.version > FORMAT_VERSION || (stored.version >= 1 && stored.totals.requests >= 0)
        ? stored
        : undefined;
    } catch (error) {
      if (!isMissing(error)) this.log.warn({ err: error, file }, "statistics were not read");
      return undefined;
    }
  }
}
