import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** Imports a TypeScript module of this package, which Node refuses to do under `node_modules`. */
export async function importSource(path) {
  const url = new URL(`../${path}.ts`, import.meta.url).href;
  if (process.versions.bun) return import(url);
  const { createJiti } = await import("jiti");
  const { dependencies } = createRequire(import.meta.url)("../package.json");
  return createJiti(import.meta.url, {
    // It would put a proxy around each module, which slows every call from one to another.
    interopDefault: false,
    // Otherwise a second import of a CommonJS package lacks its default export.
    nativeModules: Object.keys(dependencies),
    // The usual folder may hold code that was compiled for the interop.
    fsCache: fileURLToPath(new URL("../node_modules/.cache/jiti", import.meta.url)),
  }).import(url);
}

/** Imports a module of this package. An install from git has no compiled code, so it gets the source. */
export function load(path) {
  const compiled = new URL(`../dist/${path}.js`, import.meta.url);
  return existsSync(compiled) ? import(compiled.href) : importSource(path);
}
