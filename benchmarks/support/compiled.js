/** The package as `Bench` has compiled it. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export const packageUrl = (path) => pathToFileURL(join(process.env.DCP_PACKAGE, path)).href;

export const importCompiled = (path) => import(packageUrl(`dist/${path}.js`));

const piscina = async () => (await importCompiled("kernel/workers/pool")).Pool.shared.piscina;

export const workerCount = async () => (await piscina())?.threads.length ?? 0;

export const endWorkers = async () => (await piscina()).destroy();
