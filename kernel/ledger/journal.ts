import { appendFileSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isMissing } from "../support/errors.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { timeSlice } from "../support/time-slice.ts";
import { OWNER_ONLY, writePrivateFile } from "./data-directory.ts";
import { FORMAT_VERSION, type Entry } from "./entry.ts";

const HEADER = `dcp-kernel ledger ${FORMAT_VERSION}`;
const ANY_HEADER = /^dcp-kernel ledger (\d+)\b/;

export interface Reading {
  /** Those before the first flaw. */
  readonly entries: readonly Entry[];
  /** `torn`: the last write did not finish, so its request never went out. */
  readonly flaw?: "torn" | "damaged";
}

/**
 * A ledger's file: a header, then one line per entry behind its checksum. An entry counts whole or not
 * at all, so appending is atomic, and costs the same however long the session is.
 */
export class Journal {
  /** The file's size after our last read or write. */
  private size = 0;

  constructor(readonly file: string) {}

  /** Positive after another process has written; negative after the file was cut or deleted. */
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
    if (Number(ANY_HEADER.exec(header)?.[1]) > FORMAT_VERSION) {
      throw new Error("a newer version of dcp-kernel wrote it; update the plugin");
    }
    this.size = bytes.length;
    const entries: Entry[] = [];
    if (header !== HEADER) return { entries, flaw: "damaged" };
    const unfinished = lines.pop();
    for (const line of lines) {
      const json = line.slice(line.indexOf(" ") + 1);
      if (!line.startsWith(`${fingerprint(json)} `)) return { entries, flaw: "damaged" };
      entries.push(JSON.parse(json) as Entry);
      if (timeSlice.isOver) await timeSlice.giveWay();
    }
    return unfinished === "" ? { entries } : { entries, flaw: "torn" };
  }

  async append(entry: Entry): Promise<void> {
    if (this.size === 0) return this.replace([entry]);
    const line = await encode(entry);
    appendFileSync(this.file, line, { mode: OWNER_ONLY });
    this.size += line.length;
  }

  async replace(entries: readonly Entry[]): Promise<void> {
    const lines: Buffer[] = [Buffer.from(`${HEADER}\n`)];
    for (const entry of entries) lines.push(await encode(entry));
    const bytes = Buffer.concat(lines);
    writePrivateFile(this.file, bytes);
    this.size = bytes.length;
  }
}

async function encode(entry: Entry): Promise<Buffer> {
  const json = await toJson(entry);
  const checksum = fingerprint(json);
  await timeSlice.giveWay();
  return Buffer.from(`${checksum} ${json}\n`);
}

/** What `JSON.stringify` gives, a few edits at a time: a first prune can hold thousands. */
async function toJson({ edits = [], ...rest }: Entry): Promise<string> {
  const others = JSON.stringify(rest);
  if (edits.length === 0) return others;
  const list = await timeSlice.map(edits, (edit) => JSON.stringify(edit));
  return `{"edits":[${list.join()}]${others === "{}" ? "" : ","}${others.slice(1)}`;
}
