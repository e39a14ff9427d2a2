import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf } from "../../kernel/index.ts";
import { failure, ok, warning, type Finding } from "./finding.ts";

export type Line = 1 | 2;

/** The releases that the end-to-end tests run. */
export const TESTED_VERSIONS: Readonly<Record<Line, string>> = { 1: "1.19.5", 2: "2.2.5" };

const TIMEOUT_MS = 15_000;
const INSTALL = "Install it with `npm install -g @opencode/cli`, or name its command with --opencode.";

export interface OpenCode {
  /** The current line, where OpenCode does not say. */
  readonly line: Line;
  readonly finding: Finding;
}

export async function findOpenCode(command: string): Promise<OpenCode> {
  try {
    // On Windows, npm installs a command as a script that only a shell can start.
    const shell = process.platform === "win32";
    const run = promisify(execFile)(shell ? `"${command}"` : command, ["--version"], {
      shell,
      timeout: TIMEOUT_MS,
    });
    run.child.stdin?.end();
    const version = /\d+\.\d+\.\d+/.exec((await run).stdout)?.[0];
    if (version) return judge(version);
    return { line: 2, finding: failure(`\`${command} --version\` prints no version`, INSTALL) };
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const text = isMissing
      ? `\`${command}\` is not installed`
      : `\`${command}\` does not run: ${messageOf(error).trim()}`;
    return { line: 2, finding: failure(text, INSTALL) };
  }
}

function judge(version: string): OpenCode {
  const major = parseInt(version);
  const line = major === 1 ? 1 : 2;
  const tested = TESTED_VERSIONS[line];
  if (major !== line) {
    const text = `version ${version} is neither OpenCode 1 nor OpenCode 2`;
    return { line, finding: warning(text, "Use one of those, or update dcp-kernel.") };
  }
  if (version.localeCompare(tested, "en", { numeric: true }) < 0) {
    const text = `version ${version} is older than ${tested}, which dcp-kernel is tested with`;
    return { line, finding: warning(text, "Run `opencode upgrade`.") };
  }
  return { line, finding: ok(`version ${version}`) };
}
