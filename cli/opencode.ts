/** Starts the user's OpenCode, or another host. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf } from "../kernel/index.ts";

const VERSION_TIMEOUT_MS = 15_000;

export const HOW_TO_INSTALL =
  "Install it with `npm install -g @opencode/cli`, or name its command with --opencode.";

export class NotInstalledError extends Error {}

/** On Windows, npm installs a command as a script that only a shell can start. */
export function launcherOf(command: string): { file: string; shell: boolean } {
  const shell = process.platform === "win32";
  return { file: shell ? `"${command}"` : command, shell };
}

/** Rejects with a cause for the user. */
export async function versionOf(command: string): Promise<string> {
  const output = await askVersion(command).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || (launcherOf(command).shell && error.message.includes("not recognized")))
      throw new NotInstalledError(`\`${command}\` is not installed`, { cause: error });
    throw new Error(`\`${command}\` does not run: ${messageOf(error).trim()}`, { cause: error });
  });
  const version = /\d+\.\d+\.\d+/.exec(output)?.[0];
  if (!version) throw new Error(`\`${command} --version\` prints no version`);
  return version;
}

/** An unknown major version is taken for the current line. */
export function lineOf(version: string): 1 | 2 {
  return parseInt(version) === 1 ? 1 : 2;
}

async function askVersion(command: string): Promise<string> {
  const { file, shell } = launcherOf(command);
  const run = promisify(execFile)(file, ["--version"], { shell, timeout: VERSION_TIMEOUT_MS });
  run.child.stdin?.end();
  return (await run).stdout;
}
