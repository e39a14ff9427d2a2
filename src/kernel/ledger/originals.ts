import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Call } from "../conversation.ts";
import type { TrackedCall } from "../history/tracked.ts";
import { isMissing } from "../support/errors.ts";
import { timeSlice } from "../support/time-slice.ts";
import { unwritable, writePrivateFile, type DataDirectory } from "./data-directory.ts";

/** Copies of a session's pruned calls, for a host that cannot give them back after a compaction. */
export class Originals {
  constructor(
    private readonly data: DataDirectory,
    private readonly name: string,
    private readonly report: (problem: string) => void,
  ) {}

  /** Says whether all of them are stored now. If not, the cause goes to `report`. */
  async keep(calls: readonly TrackedCall[]): Promise<boolean> {
    for (const { fingerprint, source } of calls) {
      const file = this.data.original(this.name, fingerprint);
      const { providerId, tool, input, result, status, exitCode, attachments } = source;
      const copy: Call = { providerId, tool, input, result, status, exitCode, attachments };
      try {
        if (!existsSync(file)) writePrivateFile(file, JSON.stringify(copy));
      } catch (error) {
        this.report(unwritable(file, error));
        return false;
      }
      if (timeSlice.isOver) await timeSlice.giveWay();
    }
    return true;
  }

  async find(fingerprint: string): Promise<Call | undefined> {
    try {
      return JSON.parse(await readFile(this.data.original(this.name, fingerprint), "utf8")) as Call;
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw error;
    }
  }
}
