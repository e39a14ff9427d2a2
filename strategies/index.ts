import { extname } from "node:path";

/** Where two of them want the same lines or the same call, and would save the same, the earlier one wins. */
const MODULES = [
  "deduplication",
  "overlap",
  "terminal-noise",
  "supersede-writes",
  "purge-errors",
  "superseded",
  "stale",
  "fold",
];

/** The module URLs of the strategies that ship with dcp-kernel. */
export const BUILT_IN_STRATEGIES: readonly string[] = MODULES.map(
  (name) => new URL(`./${name}${extname(new URL(import.meta.url).pathname)}`, import.meta.url).href,
);
