import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, vi } from "vitest";
import { replayCommand } from "../../cli/replay/command.ts";
import { Pool } from "../../kernel/workers/pool.ts";
import { CHECKOUT, scratchFolder, writeFiles, type Files } from "../e2e/support/files.ts";

export const CLI = join(CHECKOUT, "entries/cli.js");

const AGENT_FOLDERS = [
  "OPENCODE_CONFIG_DIR",
  "PI_CODING_AGENT_DIR",
  "PI_CODING_AGENT_SESSION_DIR",
  "CLAUDE_CONFIG_DIR",
  "CODEX_HOME",
];

export const exportOf = (messages: unknown[], info = {}) => ({
  info: { id: "ses", title: "Test", directory: "/repo", ...info },
  messages,
});

/** Gives each test an empty home folder, and the command to run in this process. */
export function useReplay() {
  let home: string;
  let pool: Pool;
  // Held so that the worker starts once and not for every test.
  beforeAll(() => void (pool = Pool.acquire()));
  afterAll(() => pool.release());
  beforeEach(() => {
    home = scratchFolder();
    writeFiles(home, { "tmp/.keep": "" });
    vi.stubEnv("XDG_CONFIG_HOME", join(home, "config"));
    vi.stubEnv("XDG_DATA_HOME", join(home, "data"));
    vi.stubEnv("HOME", home);
    for (const name of AGENT_FOLDERS) vi.stubEnv(name, undefined);
    vi.stubEnv("TMPDIR", join(home, "tmp"));
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });

  /** `~/` in an argument is the home folder, and so it is in what the command printed. */
  async function replay(...args: string[]) {
    const printed = { out: "", err: "" };
    vi.spyOn(console, "log").mockImplementation((text) => void (printed.out += text));
    vi.spyOn(process.stderr, "write").mockImplementation((text) => Boolean((printed.err += text)));
    try {
      const resolved = args.map((arg) => arg.replace(/^~\//, `${home}/`));
      await replayCommand().exitOverride().parseAsync(resolved, { from: "user" });
    } catch (error: any) {
      if (!error.code?.startsWith("commander.")) throw error;
      process.exitCode = error.exitCode;
    } finally {
      vi.restoreAllMocks();
    }
    const code = process.exitCode ?? 0;
    process.exitCode = undefined;
    return { code, out: printed.out.replaceAll(home, "~"), err: printed.err.replaceAll(home, "~") };
  }

  return {
    replay,
    report: async (...args: string[]) => JSON.parse((await replay("--json", ...args)).out),
    write: (files: Files) => writeFiles(home, files),
    at: (path: string) => join(home, path),
  };
}

export function runCli(args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
  return new Promise<{ code: unknown; out: string; err: string }>((resolve) => {
    execFile(process.execPath, [CLI, ...args], options, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    );
  });
}
