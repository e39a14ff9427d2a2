import { readFile } from "node:fs/promises";
import type { Call } from "../conversation/conversation.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { isMissing } from "../support/errors.ts";
import { inSlices } from "../support/deadline.ts";
import { appendPrivateFile, makeFolderFor } from "./private-files.ts";
import type { OriginalsStore } from "./store.ts";

/**
 * Copies of a session's pruned calls, for a host that cannot give them back after a compaction. Each is
 * one line, a fingerprint and then JSON, that starts with its line feed, so a torn write harms no other.
 */
export class Originals implements OriginalsStore {
  constructor(readonly file: string) {}

  async keep(calls: readonly TrackedCall[]): Promise<void> {
    makeFolderFor(this.file);
    await inSlices(calls, ({ fingerprint, source }) => {
      const { providerId, tool, input, result, status, exitCode, attachments } = source;
      const copy: Call = { providerId, tool, input, result, status, exitCode, attachments };
      appendPrivateFile(this.file, `\n${fingerprint} ${JSON.stringify(copy)}`);
    });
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
