/**
 * Finds the plugins in OpenCode's own config. Asking OpenCode would be no better: it would start its
 * service and install packages.
 */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import * as z from "zod";
import { messageOf } from "../../kernel/index.ts";
import type { Line } from "./opencode-version.ts";

export interface PluginEntry {
  readonly spec: string;
  readonly options?: unknown;
  /** The file or variable that lists it. */
  readonly source: string;
  /** Where a relative path starts. */
  readonly folder: string;
}

export interface PluginList {
  /** Lowest priority first. */
  readonly entries: readonly PluginEntry[];
  readonly unreadable: readonly string[];
  /** Where a plugin should be added. */
  readonly globalFile: string;
}

const FILE_NAMES = ["opencode.json", "opencode.jsonc"];
const CONTENT_VARIABLE = "OPENCODE_CONFIG_CONTENT";

const entryList = z
  .array(
    z.union([
      z.string().transform((spec) => ({ spec })),
      z.tuple([z.string()], z.unknown()).transform(([spec, options]) => ({ spec, options })),
      z
        .object({ package: z.string(), options: z.unknown().optional() })
        .transform(({ package: spec, options }) => ({ spec, options })),
    ]),
    { error: "the plugins must be a list" },
  )
  .optional();
const hostConfig = z.object({ plugin: entryList, plugins: entryList }).default({});

export function listPlugins(line: Line, directory: string, env: NodeJS.ProcessEnv): PluginList {
  const unreadable: string[] = [];
  /** Undefined if the source has no list at all. */
  const read = (source: string, folder: string, text: () => string): PluginEntry[] | undefined => {
    try {
      const { plugin, plugins } = parseHostConfig(text());
      const entries = line === 1 ? plugin : [...(plugin ?? []), ...(plugins ?? [])];
      return entries?.map((entry) => ({ ...entry, source, folder }));
    } catch (error) {
      unreadable.push(`${source}: ${messageOf(error)}`);
      return undefined;
    }
  };
  const readFile = (file: string): PluginEntry[] | undefined =>
    read(file, dirname(file), () => new TextDecoder().decode(readFileSync(file)));

  const globalFolder = globalFolderOf(line, env);
  const globalFiles = filesIn(globalFolder, line === 1 ? ["config.json", ...FILE_NAMES] : FILE_NAMES);
  const globalLists = globalFiles.map(readFile).filter((list) => list !== undefined);
  const entries = [
    // In OpenCode 1, one global file's list replaces another's.
    ...(line === 1 ? globalLists.slice(-1) : globalLists),
    ...otherFiles(line, directory, env)
      .filter((file) => !globalFiles.includes(file))
      .map(readFile),
    read(CONTENT_VARIABLE, directory, () => env[CONTENT_VARIABLE] ?? ""),
  ].flatMap((list) => list ?? []);
  return { entries, unreadable, globalFile: globalFiles.at(-1) ?? join(globalFolder, "opencode.json") };
}

function parseHostConfig(text: string): z.output<typeof hostConfig> {
  const errors: ParseError[] = [];
  const values: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0])
    throw new Error(`syntax error in line ${text.slice(0, errors[0].offset).split("\n").length}`);
  const { data, error } = hostConfig.safeParse(values);
  if (error) throw new Error(z.prettifyError(error).replaceAll(/✖ |\n +→/g, ""));
  return data;
}

function globalFolderOf(line: Line, env: NodeJS.ProcessEnv): string {
  if (line === 2 && env.OPENCODE_CONFIG_DIR) return resolve(env.OPENCODE_CONFIG_DIR);
  return join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
}

function otherFiles(line: Line, directory: string, env: NodeJS.ProcessEnv): string[] {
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
