import path from "node:path";
import { cosmiconfig, type Loader, type PublicExplorer } from "cosmiconfig";

/**
 * Loads a file of this name with `loader`, whatever lies in the working directory.
 *
 * cosmiconfig's factory looks there for settings of its own, and has no option against that: it would run a
 * project's `.config/config.js`, and throw on a half-edited `package.json`. So for this one synchronous
 * call, relative paths start in this folder, which has neither. `process.chdir` would move the host's other
 * threads too, and Bun's `path` ignores a replaced `process.cwd`. The version is pinned for this reason.
 */
export function explorerFor(name: string, loader: Loader): PublicExplorer {
  const { resolve } = path;
  path.resolve = (...parts) => resolve(import.meta.dirname, ...parts);
  try {
    return cosmiconfig("dcp", { loaders: { [path.extname(name) || "noExt"]: loader }, cache: false });
  } finally {
    path.resolve = resolve;
  }
}
