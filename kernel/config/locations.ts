import { lstatSync, statSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** In one folder, the first of these that exists is read. */
const FILE_NAMES = ["dcp.jsonc", "dcp.json"];

export interface FoundFile {
  readonly path: string;
  /** Differs after every change to the file. */
  readonly version: string;
}

/** The folders that may hold a config file, lowest priority first. They need not exist. */
export function configFolders(directory: string, env: NodeJS.ProcessEnv): string[] {
  const configHome = env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config");
  const folders = [
    join(configHome, "opencode"),
    env.OPENCODE_CONFIG_DIR,
    nearestProjectFolder(resolve(directory)),
  ].flatMap((folder) => (folder ? [resolve(folder)] : []));
  return folders.filter((folder, index) => folders.lastIndexOf(folder) === index);
}

export function configFilesIn(folder: string): FoundFile[] {
  return FILE_NAMES.flatMap((name) => findFile(join(folder, name)) ?? []);
}

/** A file that cannot be examined counts as found, so that reading it reports why. */
export function findFile(path: string): FoundFile | undefined {
  const stats = examine(path);
  if (stats === undefined) return undefined;
  return {
    path,
    version: stats === "unreadable" ? stats : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`,
  };
}

function nearestProjectFolder(directory: string): string | undefined {
  const folder = join(directory, ".opencode");
  const stats = examine(folder);
  if (stats !== "unreadable" && stats?.isDirectory()) return folder;
  return dirname(directory) === directory ? undefined : nearestProjectFolder(dirname(directory));
}

/** Synchronous because it runs for each request: it takes microseconds, less than a turn of the event loop. */
function examine(path: string): Stats | "unreadable" | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // A link whose target is gone throws here, rather than passing for an absent file.
    return stats?.isSymbolicLink() ? statSync(path) : stats;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOTDIR" ? undefined : "unreadable";
  }
}
