/** Files that their owner alone can read. */
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";

const OWNER_ONLY = 0o600;
/** Waiting for the disk would slow every request, to guard against a power cut that costs one cache miss. */
const ATOMIC_WRITE = { mode: OWNER_ONLY, fsync: false };

export function makeFolderFor(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
}

/** The folder must exist. */
export function appendPrivateFile(file: string, content: string | Buffer): void {
  appendFileSync(file, content, { mode: OWNER_ONLY });
}

export function writePrivateFile(file: string, content: string | Buffer): void {
  makeFolderFor(file);
  writeFileAtomic.sync(file, content, ATOMIC_WRITE);
}

export async function writePrivateFileLater(file: string, text: string): Promise<void> {
  makeFolderFor(file);
  await writeFileAtomic(file, text, ATOMIC_WRITE);
}
