/** Where OpenCode looks for its own config, and so where ours is. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { configOptions, type ConfigPlaces, type ConfigRequest } from "../host-shared/config-folders.ts";
import type { ConfigSourceOptions } from "../kernel/index.ts";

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

export interface OpenCodeConfigRequest extends ConfigRequest {
  readonly line: OpenCodeLine;
  readonly env?: NodeJS.ProcessEnv | undefined;
  /** False for a command that the user has not asked to run the project's code. */
  readonly projectStrategies?: boolean;
}

/** Our config. A project's strategies run only where OpenCode would run a plugin from the same folder. */
export function openCodeConfig(request: OpenCodeConfigRequest): ConfigSourceOptions {
  const { line, directory, env = process.env, projectStrategies = true } = request;
  const home = env.HOME || homedir();
  const places: ConfigPlaces = {
    user: [join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"), env.OPENCODE_CONFIG_DIR],
    project: [".opencode"],
    trustIn(folder) {
      // To OpenCode 1, `~/.opencode` is the user's own.
      if (line === 1 && folder === resolve(home)) return "all";
      if (ignoresProject(line, env)) return "protections";
      return projectStrategies && projectOf(line, resolve(directory)).includes(folder) ? "all" : "settings";
    },
  };
  return configOptions(places, request);
}

function ignoresProject(line: OpenCodeLine, env: NodeJS.ProcessEnv): boolean {
  const newer = line === 2 ? env.OPENCODE_CONFIG_PROJECT_DISABLE : undefined;
  return /^(1|true)$/i.test(newer ?? env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "");
}

/** From the top down to `directory`. OpenCode 1 starts at the git root, and OpenCode 2 at the disk's. */
function projectOf(line: OpenCodeLine, directory: string): string[] {
  const parent = dirname(directory);
  const isTop = parent === directory || (line === 1 && existsSync(join(directory, ".git")));
  return isTop ? [directory] : [...projectOf(line, parent), directory];
}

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
  const project = ignoresProject(line, env) ? [] : projectOf(line, directory);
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

function filesIn(folder: string, names: readonly string[]): string[] {
  return names.map((name) => resolve(folder, name)).filter(existsSync);
}
