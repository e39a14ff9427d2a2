/** Where OpenCode looks for its own config. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** A major version of OpenCode. */
export type OpenCodeLine = 1 | 2;

/** The files that exist, each list with the lowest priority first. */
export interface HostConfigFiles {
  readonly globalFolder: string;
  readonly globalFiles: readonly string[];
  /** These apply on top of the global ones. */
  readonly otherFiles: readonly string[];
}

const FILE_NAMES = ["opencode.json", "opencode.jsonc"];

export function findHostConfigFiles(
  line: OpenCodeLine,
  directory: string,
  env: NodeJS.ProcessEnv,
): HostConfigFiles {
  const globalFolder = globalFolderOf(line, env);
  const globalFiles = filesIn(globalFolder, line === 1 ? ["config.json", ...FILE_NAMES] : FILE_NAMES);
  const otherFiles = otherFilesOf(line, directory, env).filter((file) => !globalFiles.includes(file));
  return { globalFolder, globalFiles, otherFiles };
}

function globalFolderOf(line: OpenCodeLine, env: NodeJS.ProcessEnv): string {
  if (line === 2 && env.OPENCODE_CONFIG_DIR) return resolve(env.OPENCODE_CONFIG_DIR);
  return join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
}

function otherFilesOf(line: OpenCodeLine, directory: string, env: NodeJS.ProcessEnv): string[] {
  const project = foldersDownTo(directory, (folder) => line === 1 && existsSync(join(folder, ".git")));
  const folders = [
    ...project,
    ...project.map((folder) => join(folder, ".opencode")),
    ...(line === 1 ? [join(homedir(), ".opencode"), env.OPENCODE_CONFIG_DIR] : []),
  ];
  const named = env.OPENCODE_CONFIG ? [resolve(env.OPENCODE_CONFIG)].filter(existsSync) : [];
  return [
    ...new Set([...named, ...folders.flatMap((folder) => (folder ? filesIn(folder, FILE_NAMES) : []))]),
  ];
}

function foldersDownTo(folder: string, isTop: (folder: string) => boolean): string[] {
  const parent = dirname(folder);
  return parent === folder || isTop(folder) ? [folder] : [...foldersDownTo(parent, isTop), folder];
}

function filesIn(folder: string, names: readonly string[]): string[] {
  return names.map((name) => resolve(folder, name)).filter(existsSync);
}
