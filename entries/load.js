import { existsSync } from "node:fs";

/** Imports a TypeScript module of this package, which Node refuses to do under `node_modules`. */
export async function importSource(path) {
  const url = new URL(`../${path}.ts`, import.meta.url).href;
  if (process.versions.bun) return import(url);
  const { createJiti } = await import("jiti");
  return createJiti(import.meta.url).import(url);
}

/** Imports a module of this package. An install from git has no compiled code, so it gets the source. */
export function load(path) {
  const compiled = new URL(`../dist/${path}.js`, import.meta.url);
  return existsSync(compiled) ? import(compiled.href) : importSource(path);
}
