import { homedir } from "node:os";
import { isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { getPackageScope, resolveModuleURL } from "exsolve";

export const MODULE_EXTENSIONS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs"];

/** False for what reads as a package's name. */
export function isPath(specifier: string): boolean {
  return /^(\.|~|file:)/.test(specifier) || isAbsolute(specifier);
}

/**
 * The real path of the module that a package name, a file or a package's folder stands for. It follows
 * Node's rules on every runtime, runs no code and installs nothing.
 */
export function resolveModule(specifier: string, folder: string): string | undefined {
  // From inside node_modules the resolver does not read the folder's package.json, which people edit.
  const asPackage = isPath(specifier) ? undefined : entryOf(specifier, join(folder, "node_modules"));
  return asPackage ?? entryOf(toPath(specifier, folder), folder);
}

export function toPath(specifier: string, folder: string): string {
  if (specifier.startsWith("file:")) return fileURLToPath(specifier);
  return resolve(
    folder,
    specifier.replace(/^~(?=[\\/])/, () => homedir()),
  );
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
    ...(!specifier.endsWith("/package.json") && { extensions: MODULE_EXTENSIONS, suffixes: ["", "/index"] }),
    cache: false,
    try: true,
  });
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}
