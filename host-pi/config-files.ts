/** Where pi looks for its own config, and so where ours is. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { configOptions, type ConfigRequest } from "../host-shared/config-folders.ts";
import { isRecord } from "../host-shared/json.ts";
import type { ConfigFolder, ConfigSourceOptions } from "../kernel/index.ts";

type Trust = ConfigFolder["trust"];

/** pi asks whether to trust a project only if `.pi` holds one of these. */
const ASKED_ABOUT = [
  ...["settings.json", "mcp.json", "SYSTEM.md", "APPEND_SYSTEM.md"],
  ...["extensions", "skills", "prompts", "themes"],
];

export interface PiConfigRequest extends ConfigRequest {
  readonly trust: Trust;
  readonly env?: NodeJS.ProcessEnv | undefined;
}

export function agentFolder(env = process.env): string {
  const folder = env.PI_CODING_AGENT_DIR || "~/.pi/agent";
  return resolve(folder.replace(/^~(?=$|[/\\])/, () => env.HOME || homedir()));
}

/** pi reads no `.pi` above the working directory, so one there can only protect. */
export function piConfig(request: PiConfigRequest): ConfigSourceOptions {
  const trustIn = (folder: string): Trust =>
    folder === resolve(request.directory) ? request.trust : "protections";
  return configOptions({ user: [agentFolder(request.env)], project: [".pi"], trustIn }, request);
}

/**
 * pi calls a project trusted when it has found nothing to ask about, and it does not know our strategies.
 * They are code, so they run only on the user's word.
 */
export function sessionTrust(directory: string, isTrustedByPi: boolean): Trust {
  if (!isTrustedByPi) return "protections";
  return isAskedAbout(directory) || standingTrust(directory) === "all" ? "all" : "settings";
}

/** What the user has decided for all sessions. Until pi has its answer, a project can only protect. */
export function standingTrust(directory: string, env = process.env): Trust {
  const saved = savedDecision(readPiJson(join(agentFolder(env), "trust.json")), realpathSync(directory));
  if (saved !== undefined) return saved ? "all" : "protections";
  if (readPiJson(join(agentFolder(env), "settings.json")).defaultProjectTrust === "always") return "all";
  return isAskedAbout(directory) ? "protections" : "settings";
}

/** Empty for a file that is missing or broken. pi reports the latter itself. */
export function readPiJson(file: string): Record<string, unknown> {
  try {
    const values: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    return isRecord(values) ? values : {};
  } catch {
    return {};
  }
}

function isAskedAbout(directory: string): boolean {
  return ASKED_ABOUT.some((name) => existsSync(join(directory, ".pi", name)));
}

/** For the folder, or the nearest one above it. */
function savedDecision(decisions: Record<string, unknown>, folder: string): boolean | undefined {
  const decision = decisions[folder];
  if (typeof decision === "boolean") return decision;
  return dirname(folder) === folder ? undefined : savedDecision(decisions, dirname(folder));
}
