import { appendFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Call } from "../conversation/conversation.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { isMissing } from "../support/errors.ts";
import { timeSlice } from "../support/time-slice.ts";
import { makeFolderFor, OWNER_ONLY, unwritable } from "./data-directory.ts";

/**
 * Copies of a session's pruned calls, for a host that cannot give them back after a compaction. Each is
 * one line, a fingerprint and then JSON, that starts with its line feed, so a torn write harms no other.
 */
export class Originals {
  constructor(
    private readonly file: string,
    private readonly report: (problem: string) => void,
  ) {}

  /** Says whether all of them are stored now. If not, the cause goes to `report`. */
  async keep(calls: readonly TrackedCall[]): Promise<boolean> {
    try {
      if (calls.length > 0) makeFolderFor(this.file);
      for (const { fingerprint, source } of calls) {
        const { providerId, tool, input, result, status, exitCode, attachments } = source;
        const copy: Call = { providerId, tool, input, result, status, exitCode, attachments };
        appendFileSync(this.file, `\n${fingerprint} ${JSON.stringify(copy)}`, { mode: OWNER_ONLY });
        if (timeSlice.isOver) await timeSlice.giveWay();
      }
      return true;
    } catch (error) {
      this.report(unwritable(this.file, error));
      return false;
    }
  }

  async find(fingerprint: string): Promise<Call | undefined> {
    const bytes = await readFile(this.file).catch((error: unknown) => {
      if (!isMissing(error)) throw error;
    });
    const opening = `\n${fingerprint} `;
    const start = bytes?.lastIndexOf(opening) ?? -1;
    if (!bytes || start < 0) return undefined;
    const end = bytes.indexOf("\n", start + 1);
    return JSON.parse(bytes.toString("utf8", start + opening.length, end < 0 ? undefined : end)) as Call;
  }
}
