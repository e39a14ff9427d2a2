/** Finds the packages in pi's own settings. */
import { join, resolve } from "node:path";
import * as z from "zod";
import { agentFolder, readPiJson } from "../../host-pi/index.ts";
import type { PluginEntry, PluginList } from "./opencode-config.ts";

const REMOTE = /^(?:npm:|git:(?!\/\/))|^(?=\w+:\/\/)/;
const packageList = z
  .array(z.union([z.string(), z.object({ source: z.string(), extensions: z.array(z.string()).optional() })]))
  .catch([]);

export function listPackages(directory: string, env: NodeJS.ProcessEnv): PluginList {
  const folders = [agentFolder(env), join(directory, ".pi")];
  const globalFile = join(folders[0]!, "settings.json");
  const entries = folders.flatMap((folder) => {
    const source = join(folder, "settings.json");
    return packageList.parse(readPiJson(source).packages).flatMap((each): PluginEntry[] => {
      const { source: spec, extensions } =
        typeof each === "string" ? { source: each, extensions: undefined } : each;
      // An empty list switches a package's extensions off.
      if (extensions?.length === 0) return [];
      return [{ spec: REMOTE.test(spec) ? spec.replace(REMOTE, "") : resolve(folder, spec), source, folder }];
    });
  });
  return { host: "pi", entries, unreadable: [], globalFiles: [globalFile], globalFile, terminal: undefined };
}
