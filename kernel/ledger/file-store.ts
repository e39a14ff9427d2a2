/** The data folder: which file holds what. */
import { readdir, readFile, rm, rmdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Log } from "../log.ts";
import type { Totals } from "../planning/accounts.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { Journal } from "./journal.ts";
import { Originals } from "./originals.ts";
import { writePrivateFile } from "./private-files.ts";
import { Statistics } from "./statistics.ts";
import type { Relative, Store, StoredSession } from "./store.ts";

const MAX_RELATIVES = 16;

export function defaultDataDirectory(env: NodeJS.ProcessEnv = process.env): string {
  return join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "dcp-kernel");
}

export class FileStore implements Store {
  private readonly statistics: Statistics;

  constructor(
    private readonly root: string,
    log: Log,
  ) {
    this.statistics = new Statistics(join(root, "statistics"), log);
  }

  session(id: string): StoredSession {
    // Readable, but safe for any id: it can neither leave the folder nor meet another session's name.
    const name = `${id.replace(/[^\w-]/g, "_").slice(0, 64)}-${fingerprint(id)}`;
    const folder = join(this.root, "sessions", name);
    return {
      journal: new Journal(this.ledgerOf(name)),
      originals: this.originalsOf(name),
      addOpening: (opening, handle) => writePrivateFile(join(this.indexOf(opening), name), String(handle)),
      saveTotals: (totals) => this.statistics.update(name, totals),
      forget: async (openings) => {
        await rm(folder, { recursive: true, force: true });
        for (const opening of openings) {
          await rm(join(this.indexOf(opening), name), { force: true });
          // This fails, as it should, while a relative is still listed.
          await rmdir(this.indexOf(opening)).catch(() => undefined);
        }
      },
    };
  }

  /** A session that cannot be read is no parent, and is left out. */
  async *relatives(opening: string): AsyncIterable<Relative> {
    const folder = this.indexOf(opening);
    const found = await Promise.allSettled(
      (await readdir(folder).catch(() => [])).map(async (name) => ({
        name,
        handle: Number(await readFile(join(folder, name), "utf8")),
        activeAt: (await stat(this.ledgerOf(name))).mtimeMs,
      })),
    );
    const readable = found.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
    for (const { name, handle } of readable.sort((a, b) => b.activeAt - a.activeAt).slice(0, MAX_RELATIVES)) {
      const { entries } = await new Journal(this.ledgerOf(name)).read().catch(() => ({ entries: [] }));
      yield { entries, handle, originals: this.originalsOf(name) };
    }
  }

  allTotals(): Promise<Totals[]> {
    return this.statistics.all();
  }

  flush(): Promise<void> {
    return this.statistics.flush();
  }

  private ledgerOf(name: string): string {
    return join(this.root, "sessions", name, "ledger");
  }

  private originalsOf(name: string): Originals {
    return new Originals(join(this.root, "sessions", name, "originals"));
  }

  /** A folder with one file per session whose history began with this call. That is all a fork knows of its parent. */
  private indexOf(opening: string): string {
    return join(this.root, "openings", opening);
  }
}
