/** Finds the host, judges its version and reads its list of plugins. */
import type { OpenCodeLine } from "../../host-opencode/index.ts";
import { messageOf } from "../../kernel/index.ts";
import type { HostId } from "../host-option.ts";
import { HOW_TO_INSTALL, lineOf, versionOf } from "../opencode.ts";
import { failure, ok, warning, type Finding } from "./finding.ts";
import { listPlugins, type PluginList } from "./opencode-config.ts";
import { listPackages } from "./pi-settings.ts";

/** The releases that the end-to-end tests run. */
export const TESTED_VERSIONS = { 1: "1.19.6", 2: "2.2.5", kilo: "7.7.9", pi: "1.12.0" } as const;

const CURES = {
  kilo: { missing: "Install it with `npm install -g @kilocode/cli`.", old: "Run `kilo upgrade`." },
  pi: {
    missing: "Install it with `npm install -g @earendil-works/pi-coding-agent`.",
    old: "Run `pi update`.",
  },
};

export interface OpenCode {
  /** The current line, where OpenCode does not say. */
  readonly line: OpenCodeLine;
  readonly finding: Finding;
}

export interface FoundHost {
  /** Absent for pi. */
  readonly line?: OpenCodeLine;
  readonly finding: Finding;
  plugins(this: void, directory: string): PluginList;
}

export async function findHost(host: HostId, openCodeCommand = "opencode"): Promise<FoundHost> {
  if (host === "pi")
    return {
      finding: await checkVersion(host),
      plugins: (directory) => listPackages(directory, process.env),
    };
  const { line, finding } =
    host === "kilo" ? { line: host, finding: await checkVersion(host) } : await findOpenCode(openCodeCommand);
  return { line, finding, plugins: (directory) => listPlugins(line, directory, process.env) };
}

export function findOpenCode(command: string): Promise<OpenCode> {
  return versionOf(command).then(judge, (error: unknown) => ({
    line: 2,
    finding: failure(messageOf(error), HOW_TO_INSTALL),
  }));
}

function checkVersion(host: keyof typeof CURES): Promise<Finding> {
  return versionOf(host).then(
    (version) => compare(version, TESTED_VERSIONS[host], CURES[host].old),
    (error: unknown) => failure(messageOf(error), CURES[host].missing),
  );
}

function judge(version: string): OpenCode {
  const line = lineOf(version);
  if (parseInt(version) !== line) {
    const text = `version ${version} is neither OpenCode 1 nor OpenCode 2`;
    return { line, finding: warning(text, "Use one of those, or update dcp-kernel.") };
  }
  return { line, finding: compare(version, TESTED_VERSIONS[line], "Run `opencode upgrade`.") };
}

function compare(version: string, tested: string, cure: string): Finding {
  return version.localeCompare(tested, "en", { numeric: true }) < 0
    ? warning(`version ${version} is older than ${tested}, which dcp-kernel is tested with`, cure)
    : ok(`version ${version}`);
}
