/** OpenCode 2 does not show its config to plugins, so its `compaction` section is read from the files. */
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { isRecord } from "../json.ts";

export interface CompactionConfig {
  readonly auto?: unknown;
  /** Room to leave below the input limit: tokens, or a share such as `"20%"`. */
  readonly buffer?: unknown;
}

export async function readCompactionConfig(directory: string, env = process.env): Promise<CompactionConfig> {
  // Most of these files do not exist, and OpenCode itself reports one that it cannot read.
  const texts = await Promise.all(
    configFiles(directory, env).map((file) => readFile(file, "utf8").catch(() => "")),
  );
  return [...texts, env.OPENCODE_CONFIG_CONTENT ?? ""]
    .map(sectionOf)
    .reduce((all, next) => ({ ...all, ...next }));
}

/** Lowest priority first. */
function configFiles(directory: string, env: NodeJS.ProcessEnv): string[] {
  const global =
    env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const project = fromRootTo(directory);
  return [
    ...filesIn(global),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...project.flatMap(filesIn),
    ...project.flatMap((folder) => filesIn(join(folder, ".opencode"))),
  ];
}

function filesIn(folder: string): string[] {
  return [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
}

function fromRootTo(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [...fromRootTo(parent), directory];
}

function sectionOf(text: string): CompactionConfig {
  const config: unknown = parse(text);
  if (!isRecord(config) || !isRecord(config.compaction)) return {};
  // OpenCode 2 accepts OpenCode 1's name for the buffer.
  const { reserved } = config.compaction;
  return { ...(reserved !== undefined && { buffer: reserved }), ...config.compaction };
}
