import { existsSync } from "node:fs";
import { mkdtemp, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../kernel/index.ts";
import { failure, ok, warning, type Finding } from "./finding.ts";

const OTHERS_MAY_ENTER = 0o077;

export async function checkDataFolder(folder: string): Promise<Finding> {
  const existing = nearestExisting(folder);
  try {
    await tryWriting(existing);
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    return failure(
      `${folder} cannot be written (${cause}), so nothing is pruned`,
      `Make ${existing} a writable folder with free space, or point XDG_DATA_HOME elsewhere.`,
    );
  }
  if (existing !== folder) return ok(`${folder} will be created at the first request`);
  if (process.platform !== "win32" && (await stat(folder)).mode & OTHERS_MAY_ENTER) {
    return warning(`other users can look into ${folder}`, "Set its mode to 700 with chmod.");
  }
  return ok(`${folder} is writable`);
}

/** Permission bits tell nothing about a full or read-only disk. */
async function tryWriting(folder: string): Promise<void> {
  const probe = await mkdtemp(join(folder, ".dcp-doctor-"));
  try {
    await writeFile(join(probe, "probe"), "probe");
  } finally {
    await rm(probe, { recursive: true });
  }
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
