/** OpenCode 2 does not show its config to plugins, so the sections that concern us are read from the files. */
import { readFile } from "node:fs/promises";
import { parse } from "jsonc-parser";
import { findHostConfigFiles } from "../config-files.ts";
import { isRecord } from "../../host-shared/json.ts";

type Section = Record<string, unknown>;

export async function readHostSection(
  name: "compaction" | "tool_output",
  directory: string,
  env = process.env,
): Promise<Section> {
  const { globalFiles, otherFiles } = findHostConfigFiles(2, directory, env);
  // OpenCode itself reports a file that it cannot read.
  const texts = await Promise.all(
    [...globalFiles, ...otherFiles].map((file) => readFile(file, "utf8").catch(() => "")),
  );
  return [...texts, env.OPENCODE_CONFIG_CONTENT ?? ""]
    .map((text): unknown => parse(text))
    .map((config) => (isRecord(config) && isRecord(config[name]) ? config[name] : {}))
    .reduce((all, next) => ({ ...all, ...next }));
}
