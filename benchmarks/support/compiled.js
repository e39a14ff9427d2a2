/** The package as `Bench` has compiled it. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export const packageUrl = (path) => pathToFileURL(join(process.env.DCP_PACKAGE, path)).href;

export const importCompiled = (path) => import(packageUrl(`dist/${path}.js`));

export async function workerCount() {
  const { Pool } = await importCompiled("kernel/pool/pool");
  return Pool.shared.piscina?.threads.length ?? 0;
}
