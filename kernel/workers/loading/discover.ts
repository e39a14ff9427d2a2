import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseJsonc } from "../../config/jsonc.ts";
import type { LoadedConfig } from "../../config/loaded-config.ts";
import { findFile } from "../../config/locations.ts";
import { isRecord } from "../../support/is-record.ts";
import { valueAt } from "../../config/values.ts";
import { quote } from "../../config/wording.ts";
import { messageOf } from "../../support/errors.ts";
import { fingerprint } from "../../support/fingerprint.ts";
import { isPath, MODULE_EXTENSIONS, resolveModule, toPath } from "./resolve.ts";

const PACKAGE_NAME = /^(@[^/]+\/)?dcp-strategy-[^/]+$/;
const DEPENDENCY_LISTS = ["dependencies", "devDependencies", "optionalDependencies"];
const LOOSE_FOLDER = "dcp-strategies";
/** Editors' side files, tests and type declarations. */
const NOT_A_STRATEGY = /^\.|\.(test|spec|d)\.\w+$/;

/** A module that should hold a strategy. */
export interface StrategyModule {
  /** Its URL, which changes whenever the file does, so that a worker imports it anew. */
  readonly address: string;
  readonly path: string;
  /** As it was asked for: a package's name or a path. */
  readonly specifier: string;
  readonly isBuiltIn: boolean;
}

/** A strategy that was asked for and cannot run. */
export interface Absentee {
  readonly specifier: string;
  readonly problem: string;
}

interface Mention {
  readonly specifier: string;
  readonly folder: string;
  /** The file, and the key in it, that asks for the module. */
  readonly place: string;
}

/** Finds the modules that the user has asked for, without running any. Never throws. */
export function discover({ folders, layers }: LoadedConfig): (StrategyModule | Absentee)[] {
  const listed = layers.flatMap(({ source, folder, values }) =>
    (values.strategyModules ?? []).map((specifier) => ({
      specifier,
      folder,
      place: `${source}: strategyModules`,
    })),
  );
  const mentions = [
    ...folders.flatMap((folder) => [
      ...look(join(folder, "package.json"), (file) => dependenciesIn(file, folder)),
      ...look(join(folder, LOOSE_FOLDER), looseFilesIn),
    ]),
    ...listed,
  ];

  // A file counts once however it is reached, and of two copies of a package the later, nearer one.
  const byName = new Map<string, StrategyModule | Absentee>();
  for (const mention of mentions) {
    const found = "problem" in mention ? mention : locate(mention);
    const key = "path" in found && isPath(found.specifier) ? found.path : found.specifier;
    if ("path" in found || !byName.has(key)) byName.set(key, found);
  }
  const byPath = [...byName].map(([key, found]) => ["path" in found ? found.path : key, found] as const);
  return [...new Map(byPath).values()];
}

function look(path: string, read: (path: string) => Mention[]): (Mention | Absentee)[] {
  try {
    return existsSync(path) ? read(path) : [];
  } catch (error) {
    const problem = `${path}: ${messageOf(error)}. Mend it to load the strategies in it.`;
    return [{ specifier: path, problem }];
  }
}

function dependenciesIn(file: string, folder: string): Mention[] {
  const { values } = parseJsonc(readFileSync(file, "utf8"));
  return DEPENDENCY_LISTS.flatMap((list) => {
    const dependencies = valueAt(values, [list]);
    return Object.keys(isRecord(dependencies) ? dependencies : {})
      .filter((name) => PACKAGE_NAME.test(name))
      .map((specifier) => ({ specifier, folder, place: `${file}: ${list}` }));
  });
}

function looseFilesIn(folder: string): Mention[] {
  return readdirSync(folder)
    .filter((name) => MODULE_EXTENSIONS.includes(extname(name)) && !NOT_A_STRATEGY.test(name))
    .sort()
    .map((name) => ({ specifier: join(folder, name), folder, place: folder }));
}

function locate({ specifier, folder, place }: Mention): StrategyModule | Absentee {
  try {
    const path = resolveModule(specifier, folder);
    if (path === undefined) return { specifier, problem: `${place}: ${whyMissing(specifier, folder)}` };
    const address = `${pathToFileURL(path).href}?v=${fingerprint(findFile(path)?.version ?? "")}`;
    return { address, path, specifier, isBuiltIn: false };
  } catch (error) {
    const problem = `${place}: ${quote(specifier)}: ${messageOf(error)}. Mend that, or remove the entry.`;
    return { specifier, problem };
  }
}

function whyMissing(specifier: string, folder: string): string {
  if (!isPath(specifier) && /:|.@/.test(specifier)) {
    return `${quote(specifier)} is neither a path nor a package's name. Install it in ${folder}, and list its name alone.`;
  }
  const isFile = isPath(specifier) || MODULE_EXTENSIONS.includes(extname(specifier));
  const path = isFile ? toPath(specifier, folder) : join(folder, "node_modules", specifier);
  if (existsSync(path)) {
    return `${path} has no entry point. Build it, or mend "exports" or "main" in its package.json.`;
  }
  return isFile
    ? `there is no module at ${path}. Mend the path, or remove the entry.`
    : `the package ${quote(specifier)} is not installed. Install it with npm in ${folder}, or remove the entry.`;
}
