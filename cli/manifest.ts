import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);
/** By name, since the sources and the compiled code lie at different depths. */
const MANIFEST = "dcp-kernel/package.json";

/** Where this copy of the package lies. */
export const packageFolder = dirname(require.resolve(MANIFEST));

export const manifest = require(MANIFEST) as {
  readonly version: string;
  readonly description: string;
  readonly engines: { readonly node: `>=${number}` };
};
