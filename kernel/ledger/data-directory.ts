import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { messageOf } from "../support/errors.ts";
import { fingerprint } from "../support/fingerprint.ts";

export const OWNER_ONLY = 0o600;

export function defaultDataDirectory(env: NodeJS.ProcessEnv = process.env): string {
  return join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "dcp-kernel");
}

/** Readable, but safe for any id: it can neither leave the folder nor meet another session's name. */
export function storageName(sessionId: string): string {
  return `${sessionId.replace(/[^\w-]/g, "_").slice(0, 64)}-${fingerprint(sessionId)}`;
}

export function makeFolderFor(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
}

/** Waiting for the disk would slow every request, to guard against a power cut that costs one cache miss. */
const ATOMIC_WRITE = { mode: OWNER_ONLY, fsync: false };

export function writePrivateFile(file: string, content: string | Buffer): void {
  makeFolderFor(file);
  writeFileAtomic.sync(file, content, ATOMIC_WRITE);
}

export async function writePrivateFileLater(file: string, text: string): Promise<void> {
  makeFolderFor(file);
  await writeFileAtomic(file, text, ATOMIC_WRITE);
}

export function unwritable(file: string, error: unknown): string {
  return `Nothing new is pruned while ${file} cannot be written: ${messageOf(error)}.`;
}

/** Where everything is stored. `name` is a session's `storageName`. */
export class DataDirectory {
  constructor(readonly root: string) {}

  session(name: string): string {
    return join(this.root, "sessions", name);
  }

  ledger(name: string): string {
    return join(this.session(name), "ledger");
  }

  originals(name: string): string {
    return join(this.session(name), "originals");
  }

  /** A folder with one file per session whose history began with this call. */
  opening(callFingerprint: string): string {
    return join(this.root, "openings", callFingerprint);
  }

  get statistics(): string {
    return join(this.root, "statistics");
  }

  get log(): string {
    return join(this.root, "dcp.log");
  }
}
