import { readdir, readFile, rm, rmdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { writePrivateFile, type DataDirectory } from "./data-directory.ts";

const MAX_RELATIVES = 16;

export interface Relative {
  /** The session's storage name. */
  readonly name: string;
  /** The handle that the opening call has there. */
  readonly handle: number;
}

/** An index of sessions by the first call of their history, which is all that a fork knows of its parent. */
export class Openings {
  constructor(private readonly data: DataDirectory) {}

  /** Throws if the index cannot be written. */
  add(fingerprint: string, { name, handle }: Relative): void {
    writePrivateFile(join(this.data.opening(fingerprint), name), String(handle));
  }

  /** The most recently active first. A session that cannot be read is no parent, and is left out. */
  async find(fingerprint: string): Promise<Relative[]> {
    const folder = this.data.opening(fingerprint);
    const found = await Promise.allSettled(
      (await readdir(folder).catch(() => [])).map(async (name) => ({
        name,
        handle: Number(await readFile(join(folder, name), "utf8")),
        activeAt: (await stat(this.data.ledger(name))).mtimeMs,
      })),
    );
    return found
      .flatMap((result) => (result.status === "fulfilled" ? [result.value] : []))
      .sort((a, b) => b.activeAt - a.activeAt)
      .slice(0, MAX_RELATIVES);
  }

  async remove(fingerprint: string, name: string): Promise<void> {
    const folder = this.data.opening(fingerprint);
    await rm(join(folder, name), { force: true });
    // This fails, as it should, while a relative is still listed.
    await rmdir(folder).catch(() => undefined);
  }
}
