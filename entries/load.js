import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Imports a TypeScript module of this package, which Node refuses to do under `node_modules`. */
export async function importSource(path) {
  const url = new URL(`../${path}.ts`, import.meta.url).href;
  if (process.versions.bun) return import(url);
  const { createJiti } = await import("jiti");
  // Its interop puts a proxy around each module, which slows every call from one to another. Its
  // usual cache may hold code that was compiled for that interop.
  const fsCache = fileURLToPath(new URL("../node_modules/.cache/jiti", import.meta.url));
  return createJiti(import.meta.url, { interopDefault: false, fsCache }).import(url);
}

/** Imports a module of this package. An install from git has no compiled code, so it gets the source. */
export function load(path) {
  const compiled = new URL(`../dist/${path}.js`, import.meta.url);
  return existsSync(compiled) ? import(compiled.href) : importSource(path);
}
