import { closeSync, openSync, readSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Call } from "../conversation/conversation.ts";
import { inSlices } from "../support/deadline.ts";
import { isMissing } from "../support/errors.ts";
import { appendPrivateFile, makeFolderFor } from "./private-files.ts";
import type { Original, OriginalsStore } from "./store.ts";

/** Of copies that are gathered for one write. */
const WRITE_CHARACTERS = 200_000;

/**
 * Copies of the calls and words that neither the request nor memory holds any more. Each is one line, a key
 * and then JSON, that starts with its line feed, so a torn write harms no other.
 */
export class Originals implements OriginalsStore {
  /** By key, its place in `bounds`, which has where each JSON starts and ends in the file. */
  private places = new Map<string, number>();
  private bounds: number[] = [];
  /** How much of the file `places` covers. */
  private size = 0;

  constructor(readonly file: string) {}

  wasLost(): boolean {
    if (this.size === 0 || this.sizeOnDisk() >= this.size) return false;
    this.places = new Map();
    this.bounds = [];
    this.size = 0;
    return true;
  }

  async keep(originals: readonly Original[]): Promise<void> {
    await this.refresh();
    makeFolderFor(this.file);
    let lines = "";
    const write = (): void => {
      const bytes = Buffer.from(lines);
      appendPrivateFile(this.file, bytes);
      // If another process has written meanwhile, the next refresh reads it all.
      if (this.sizeOnDisk() === this.size + bytes.length) this.index(bytes);
      lines = "";
    };
    await inSlices(originals, ({ key, call }) => {
      if (this.places.has(key)) return;
      const { providerId, tool, input, result, status, exitCode, attachments } = call;
      lines += `\n${key} ${JSON.stringify({ providerId, tool, input, result, status, exitCode, attachments })}`;
      if (lines.length > WRITE_CHARACTERS) write();
    });
    if (lines !== "") write();
  }

  async find(key: string): Promise<Call | undefined> {
    await this.refresh();
    const place = this.places.get(key);
    if (place === undefined) return undefined;
    const [start, end] = this.bounds.slice(place, place + 2) as [number, number];
    const bytes = Buffer.alloc(end - start);
    const descriptor = openSync(this.file, "r");
    try {
      readSync(descriptor, bytes, { position: start });
    } finally {
      closeSync(descriptor);
    }
    return JSON.parse(bytes.toString()) as Call;
  }

  private async refresh(): Promise<void> {
    if (this.sizeOnDisk() <= this.size) return;
    this.index((await readFile(this.file)).subarray(this.size));
  }

  private index(bytes: Buffer): void {
    for (const { key, start, end } of linesIn(bytes)) {
      this.places.set(key, this.bounds.length);
      this.bounds.push(this.size + start, this.size + end);
    }
    this.size += bytes.length;
  }

  private sizeOnDisk(): number {
    try {
      return statSync(this.file).size;
    } catch (error) {
      if (isMissing(error)) return 0;
      throw error;
    }
  }
}

/** A whole line ends its list of attachments, and a torn one is passed over. */
export function* linesIn(bytes: Buffer): Generator<{ key: string; start: number; end: number }> {
  for (let at = bytes.indexOf("\n"); at >= 0;) {
    const next = bytes.indexOf("\n", at + 1);
    const end = next < 0 ? bytes.length : next;
    const space = bytes.indexOf(" ", at);
    if (space > at && space < end && bytes.toString("latin1", end - 2, end) === "]}") {
      yield { key: bytes.toString("latin1", at + 1, space), start: space + 1, end };
    }
    at = next;
  }
}
