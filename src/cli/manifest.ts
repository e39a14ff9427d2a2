import { createRequire } from "node:module";

/** Our `package.json`, which is as far from the compiled module as from this source. */
export const manifest = createRequire(import.meta.url)("../../package.json") as {
  readonly version: string;
  readonly description: string;
};
