/**
 * Finds the plugins in OpenCode's own config. Asking OpenCode would be no better: it would start its
 * service and install packages.
 */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import * as z from "zod";
import { findHostConfigFiles, namesOf, type OpenCodeLine } from "../../host-opencode/index.ts";
import { messageOf } from "../../kernel/index.ts";
import type { HostId } from "../host-option.ts";

export interface PluginEntry {
  readonly spec: string;
  readonly options?: unknown;
  /** The file or variable that lists it. */
  readonly source: string;
  /** Where a relative path starts. */
  readonly folder: string;
}

export interface PluginList {
  readonly host: HostId;
  /** Lowest priority first. */
  readonly entries: readonly PluginEntry[];
  readonly unreadable: readonly string[];
  readonly globalFiles: readonly string[];
  /** Where a plugin should be added. */
  readonly globalFile: string;
  /** OpenCode 1 lists the plugins of its terminal UI in a file of their own. */
  readonly terminal: { readonly file: string; readonly entries: readonly PluginEntry[] } | undefined;
}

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

export function listPlugins(line: OpenCodeLine, directory: string, env: NodeJS.ProcessEnv): PluginList {
  const { prefix, files } = namesOf(line);
  const variable = `${prefix}_CONFIG_CONTENT`;
  const unreadable: string[] = [];
  /** Undefined if the source has no list at all. */
  const read = (source: string, folder: string, text: () => string): PluginEntry[] | undefined => {
    try {
      const { plugin, plugins } = parseHostConfig(text());
      const entries = line !== 2 ? plugin : [...(plugin ?? []), ...(plugins ?? [])];
      return entries?.map((entry) => ({ ...entry, source, folder }));
    } catch (error) {
      unreadable.push(`${source}: ${messageOf(error)}`);
      return undefined;
    }
  };
  const readFile = (file: string): PluginEntry[] | undefined =>
    read(file, dirname(file), () => new TextDecoder().decode(readFileSync(file)));

  const { globalFolder, globalFiles, otherFiles } = findHostConfigFiles(line, directory, env);
  const lists = globalFiles.map(readFile);
  const globalLists = lists.filter((list) => list !== undefined);
  const entries = [
    // In OpenCode 1, one global file's list replaces another's.
    ...(line !== 2 ? globalLists.slice(-1) : globalLists),
    ...otherFiles.map(readFile),
    read(variable, directory, () => env[variable] ?? ""),
  ].flatMap((list) => list ?? []);

  const terminalFiles = ["tui.json", "tui.jsonc"].map((name) => join(globalFolder, name)).filter(existsSync);
  return {
    host: line === "kilo" ? line : "opencode",
    entries,
    unreadable,
    globalFiles,
    globalFile:
      globalFiles.findLast((_, index) => lists[index]) ?? globalFiles.at(-1) ?? join(globalFolder, files[0]!),
    terminal:
      line !== 2
        ? {
            file: terminalFiles.at(-1) ?? join(globalFolder, "tui.json"),
            entries: terminalFiles.flatMap((file) => readFile(file) ?? []),
          }
        : undefined,
  };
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
