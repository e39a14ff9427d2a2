import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isMissing } from "../support/errors.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { inSlices } from "../support/deadline.ts";
import { appendPrivateFile, writePrivateFile } from "./private-files.ts";
import { FORMAT_VERSION, migrate, type Entry } from "./records.ts";
import type { LedgerJournal, Reading } from "./store.ts";

const HEADER = /^dcp-kernel ledger ([1-9]\d*)\b/;

/**
 * A ledger's file: a header, then one line per entry behind its checksum. An entry counts whole or not
 * at all, so appending is atomic, and costs the same however long the session is.
 */
export class Journal implements LedgerJournal {
  /** The file's size after our last read or write. */
  private size = 0;

  constructor(readonly file: string) {}

  growth(): number {
    try {
      return statSync(this.file).size - this.size;
    } catch (error) {
      if (isMissing(error)) return -this.size;
      throw error;
    }
  }

  /** Throws for a file that cannot be read or that a newer version wrote. */
  async read(): Promise<Reading> {
    const bytes = await readFile(this.file);
    const [header = "", ...lines] = bytes.toString().split("\n");
    const version = Number(HEADER.exec(header)?.[1]);
    if (version > FORMAT_VERSION)
      throw new Error("a newer version of dcp-kernel wrote it; update the plugin");
    this.size = bytes.length;
    const entries: Entry[] = [];
    const isTorn = lines.pop() !== "";
    let isDamaged = Number.isNaN(version);
    await inSlices(lines, (line) => {
      const json = line.slice(line.indexOf(" ") + 1);
      isDamaged ||= !line.startsWith(`${fingerprint(json)} `);
      if (!isDamaged) entries.push(migrate(JSON.parse(json) as Entry, version));
    });
    if (isDamaged || isTorn) return { entries, flaw: isDamaged ? "damaged" : "torn" };
    return version < FORMAT_VERSION ? { entries, flaw: "older" } : { entries };
  }

  append(entry: Entry): void {
    if (this.size === 0) return this.replace([entry]);
    const line = Buffer.from(encode(entry));
    appendPrivateFile(this.file, line);
    this.size += line.length;
  }

  replace(entries: readonly Entry[]): void {
    const bytes = Buffer.from(`dcp-kernel ledger ${FORMAT_VERSION}\n${entries.map(encode).join("")}`);
    writePrivateFile(this.file, bytes);
    this.size = bytes.length;
  }
}

function encode(entry: Entry): string {
  const json = JSON.stringify(entry);
  return `${fingerprint(json)} ${json}\n`;
}
