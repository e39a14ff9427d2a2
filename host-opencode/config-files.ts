/** Where OpenCode looks for its own config, and so where ours is. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { configOptions, type ConfigPlaces, type ConfigRequest } from "../host-shared/config-folders.ts";
import type { ConfigSourceOptions } from "../kernel/index.ts";

/** A major version of OpenCode, or Kilo, which is a fork of version 1 with names of its own. */
export type OpenCodeLine = 1 | 2 | "kilo";

/** The files that exist, each list with the lowest priority first. */
export interface HostConfigFiles {
  readonly globalFolder: string;
  readonly globalFiles: readonly string[];
  /** These apply on top of the global ones. */
  readonly otherFiles: readonly string[];
}

/** Each list has the lowest priority first. */
interface Names {
  readonly globalFolder: string;
  readonly projectFolders: readonly string[];
  readonly files: readonly string[];
  /** How its environment variables start. */
  readonly prefix: string;
}

const OPENCODE: Names = {
  globalFolder: "opencode",
  projectFolders: [".opencode"],
  files: ["opencode.json", "opencode.jsonc"],
  prefix: "OPENCODE",
};
const KILO: Names = {
  globalFolder: "kilo",
  projectFolders: [".kilocode", ".kilo"],
  files: ["kilo.json", "kilo.jsonc", ...OPENCODE.files],
  prefix: "KILO",
};

export function namesOf(line: OpenCodeLine): Names {
  return line === "kilo" ? KILO : OPENCODE;
}

/** For a plugin with the hooks of OpenCode 1. Whatever Kilo starts inherits its variables, but has another id. */
export function runningLine(): 1 | "kilo" {
  return process.env.KILO_PID === String(process.pid) ? "kilo" : 1;
}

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
  const { globalFolder, projectFolders, prefix } = namesOf(line);
  const places: ConfigPlaces = {
    user: [join(env.XDG_CONFIG_HOME || join(home, ".config"), globalFolder), env[`${prefix}_CONFIG_DIR`]],
    project: projectFolders,
    trustIn(folder) {
      // To OpenCode 1, `~/.opencode` is the user's own.
      if (line !== 2 && folder === resolve(home)) return "all";
      if (ignoresProject(line, env)) return "protections";
      return projectStrategies && projectOf(line, resolve(directory)).includes(folder) ? "all" : "settings";
    },
  };
  return configOptions(places, request);
}

function ignoresProject(line: OpenCodeLine, env: NodeJS.ProcessEnv): boolean {
  const newer = line === 2 ? env.OPENCODE_CONFIG_PROJECT_DISABLE : undefined;
  return /^(1|true)$/i.test(newer ?? env[`${namesOf(line).prefix}_DISABLE_PROJECT_CONFIG`] ?? "");
}

/** From the top down to `directory`. OpenCode 1 starts at the git root, and OpenCode 2 at the disk's. */
function projectOf(line: OpenCodeLine, directory: string): string[] {
  const parent = dirname(directory);
  const isTop = parent === directory || (line !== 2 && existsSync(join(directory, ".git")));
  return isTop ? [directory] : [...projectOf(line, parent), directory];
}

export function findHostConfigFiles(
  line: OpenCodeLine,
  directory: string,
  env: NodeJS.ProcessEnv,
): HostConfigFiles {
  const globalFolder = globalFolderOf(line, env);
  const { files } = namesOf(line);
  const globalFiles = filesIn(globalFolder, line === 2 ? files : ["config.json", ...files]);
  const otherFiles = otherFilesOf(line, directory, env).filter((file) => !globalFiles.includes(file));
  return { globalFolder, globalFiles, otherFiles };
}

function globalFolderOf(line: OpenCodeLine, env: NodeJS.ProcessEnv): string {
  if (line === 2 && env.OPENCODE_CONFIG_DIR) return resolve(env.OPENCODE_CONFIG_DIR);
  return join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), namesOf(line).globalFolder);
}

function otherFilesOf(line: OpenCodeLine, directory: string, env: NodeJS.ProcessEnv): string[] {
  const project = ignoresProject(line, env) ? [] : projectOf(line, directory);
  const { projectFolders, files, prefix } = namesOf(line);
  const within = (folder: string): string[] => projectFolders.map((name) => join(folder, name));
  const folders = [
    ...project,
    ...project.flatMap(within),
    ...(line === 2 ? [] : [...within(homedir()), env[`${prefix}_CONFIG_DIR`]]),
  ];
  const file = env[`${prefix}_CONFIG`];
  const named = file ? [resolve(file)].filter(existsSync) : [];
  return [...new Set([...named, ...folders.flatMap((folder) => (folder ? filesIn(folder, files) : []))])];
}

function filesIn(folder: string, names: readonly string[]): string[] {
  return names.map((name) => resolve(folder, name)).filter(existsSync);
}
