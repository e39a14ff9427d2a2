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

/** The addresses of the built-in strategies, as sources or compiled, like this file. */
export const BUILT_IN_STRATEGIES: string[] = MODULES.map(
  (name) => new URL(`./${name}${extname(new URL(import.meta.url).pathname)}`, import.meta.url).href,
);
