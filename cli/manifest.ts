import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
/** By name, since the sources and the compiled code lie at different depths. */
const MANIFEST = "dcp-kernel/package.json";

export const manifestUrl = pathToFileURL(require.resolve(MANIFEST));

/** Our `package.json`, which is as far from the compiled module as from this source. */
export const manifest = require(MANIFEST) as {
  readonly version: string;
  readonly description: string;
};
