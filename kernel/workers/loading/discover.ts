/** Finds the modules that the user has asked for. It runs no code and installs nothing. */
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { extname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { getPackageScope, resolveModuleURL } from "exsolve";
import type { LoadedConfig } from "../../config/config-source.ts";
import { readJsonc, versionOf, type ConfigFolder } from "../../config/layer.ts";
import { valueAt } from "../../config/values.ts";
import { quote } from "../../config/wording.ts";
import { messageOf } from "../../support/errors.ts";
import { fingerprint } from "../../support/fingerprint.ts";

const PACKAGE_NAME = /^(@[^/]+\/)?dcp-strategy-[^/]+$/;
const DEPENDENCY_LISTS = ["dependencies", "devDependencies", "optionalDependencies"];
const EXTENSIONS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs"];
/** Editors' side files, tests and type declarations. */
const NOT_A_STRATEGY = /^\.|\.(test|spec|d)\.\w+$/;

/** A module that should hold a strategy. */
export interface StrategyModule {
  /** Its URL, which changes whenever the file does, so that a worker imports it anew. */
  readonly address: string;
  readonly path: string;
  /** As it was asked for: a package's name or a path. */
  readonly specifier: string;
}

/** A module that was asked for and cannot run. */
export interface MissingModule {
  readonly specifier: string;
  readonly problem: string;
}

type Module = StrategyModule | MissingModule;

/** Never throws. `untrusted` are the specifiers from folders that may not run code. */
export function discover({ folders, layers }: LoadedConfig): { modules: Module[]; untrusted: string[] } {
  const byName = new Map<string, Module>();
  const untrusted = new Set<string>();
  /** `place` is the file, and the key in it, that asks for the modules. */
  const add = ({ path, trust }: ConfigFolder, place: string, specifiers: readonly string[]): void => {
    if (trust !== "all") return specifiers.forEach((specifier) => untrusted.add(specifier));
    for (const module of specifiers.map((specifier) => locate(specifier, path, place))) {
      const key = "path" in module && isPath(module.specifier) ? module.path : module.specifier;
      // Of two copies of a package, the later, nearer one counts.
      if ("path" in module || !byName.has(key)) byName.set(key, module);
    }
  };
  const look = (folder: ConfigFolder, name: string, read: (path: string) => void): void => {
    const path = join(folder.path, name);
    try {
      if (existsSync(path)) read(path);
    } catch (error) {
      const problem = `${path}: ${messageOf(error)}. Mend it to load the strategies in it.`;
      if (folder.trust === "all") byName.set(path, { specifier: path, problem });
    }
  };

  for (const folder of folders) {
    look(folder, "package.json", (file) => {
      const { values } = readJsonc(file);
      for (const list of DEPENDENCY_LISTS) {
        const names = Object.keys(valueAt(values, [list]) ?? {}).filter((name) => PACKAGE_NAME.test(name));
        add(folder, `${file}: ${list}`, names);
      }
    });
    look(folder, "dcp-strategies", (path) => {
      const names = readdirSync(path).filter((name) => isModule(name) && !NOT_A_STRATEGY.test(name));
      const files = names.sort().map((name) => join(path, name));
      add(folder, path, files);
    });
  }
  for (const { source, folder, values } of layers)
    add(folder, `${source}: strategyModules`, values.strategyModules ?? []);
  // A file counts once however it is reached.
  const byPath = new Map([...byName].map(([key, module]) => ["path" in module ? module.path : key, module]));
  return { modules: [...byPath.values()], untrusted: [...untrusted] };
}

/** Follows Node's rules on every runtime, for a package's name, a file or a package's folder. */
function locate(specifier: string, folder: string, place: string): Module {
  try {
    // From inside node_modules the resolver does not read the folder's package.json, which people edit.
    const asPackage = isPath(specifier) ? undefined : entryOf(specifier, join(folder, "node_modules"));
    const path = asPackage ?? entryOf(toPath(specifier, folder), folder);
    if (path === undefined) return { specifier, problem: `${place}: ${whyMissing(specifier, folder)}` };
    return { address: `${pathToFileURL(path).href}?v=${fingerprint(versionOf(path))}`, path, specifier };
  } catch (error) {
    const problem = `${place}: ${quote(specifier)}: ${messageOf(error)}. Mend that, or remove the entry.`;
    return { specifier, problem };
  }
}

function entryOf(target: string, folder: string): string | undefined {
  const manifest = find(`${target}/package.json`, folder);
  const scope = manifest && getPackageScope(pathToFileURL(manifest), { cache: false });
  if (!scope) return find(target, folder);
  // A package may import itself by name, which is the one way to its `exports` outside node_modules.
  if (scope.exports && scope.name) return find(scope.name, scope.dir);
  // Left to find this by itself, the resolver would print a deprecation warning.
  return find(join(scope.dir, scope.main ?? "index"), scope.dir);
}

function find(specifier: string, folder: string): string | undefined {
  const url = resolveModuleURL(specifier, {
    from: pathToFileURL(folder + sep),
    conditions: ["node", "import", "require"],
    ...(!specifier.endsWith("/package.json") && { extensions: EXTENSIONS, suffixes: ["", "/index"] }),
    cache: false,
    try: true,
  });
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}

function whyMissing(specifier: string, folder: string): string {
  if (!isPath(specifier) && /:|.@/.test(specifier)) {
    return `${quote(specifier)} is neither a path nor a package's name. Install it in ${folder}, and list its name alone.`;
  }
  const isFile = isPath(specifier) || isModule(specifier);
  const path = isFile ? toPath(specifier, folder) : join(folder, "node_modules", specifier);
  if (existsSync(path)) {
    return `${path} has no entry point. Build it, or mend "exports" or "main" in its package.json.`;
  }
  return isFile
    ? `there is no module at ${path}. Mend the path, or remove the entry.`
    : `the package ${quote(specifier)} is not installed. Install it with npm in ${folder}, or remove the entry.`;
}

const isModule = (name: string): boolean => EXTENSIONS.includes(extname(name));

/** False for what reads as a package's name. */
const isPath = (specifier: string): boolean => /^(\.|~|file:)/.test(specifier) || isAbsolute(specifier);

function toPath(specifier: string, folder: string): string {
  if (specifier.startsWith("file:")) return fileURLToPath(specifier);
  return resolve(folder, specifier.replace(/^~(?=[\\/])/, homedir));
}
