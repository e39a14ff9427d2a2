import { stat } from "node:fs/promises";
import type { Options, PublicExplorer } from "cosmiconfig";
import * as explorerModule from "cosmiconfig/dist/Explorer.js";
import { parseJsonc, type JsoncDocument } from "./jsonc.ts";

export const MAX_CONFIG_BYTES = 256 * 1024;

// The `cosmiconfig()` factory first looks for settings of its own in the working directory: it would run
// a project's `.config/config.js` and throw on a half-edited `package.json`. The class behind it does not.
const { Explorer } = explorerModule as unknown as {
  Explorer: new (options: Partial<Options>) => PublicExplorer;
};

const explorer = new Explorer({
  searchPlaces: [],
  loaders: { default: (_path, content) => parseJsonc(content) },
  transform: (result) => result,
  cache: false,
});

/** Undefined for an empty file. Rejects with the cause if the file cannot be read or parsed. */
export async function readConfigFile(path: string): Promise<JsoncDocument | undefined> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("this is not a file");
  if (stats.size > MAX_CONFIG_BYTES)
    throw new Error(`a config file may hold at most ${MAX_CONFIG_BYTES / 1024} KB`);
  const result = await explorer.load(path);
  return result?.config as JsoncDocument | undefined;
}
