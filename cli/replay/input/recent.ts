import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { messageOf } from "../../../kernel/index.ts";
import { HOW_TO_INSTALL, launcherOf, lineOf, versionOf } from "../../opencode.ts";
import { readExportFile } from "./export-file.ts";
import { failedSource, type Source } from "./source.ts";

const TIMEOUT_MS = 120_000;
const MAX_COMPLAINT_CHARACTERS = 300;

/** `--pure` loads no plugin, and `--standalone` leaves no background service running. */
const COMMANDS = {
  1: { list: ["session", "list", "--pure"], export: ["export", "--pure"] },
  2: { list: ["session", "list", "--standalone"], export: ["session", "export", "--standalone"] },
};

/** An id goes onto a command line, which on Windows is a shell's. */
const listSchema = z.array(z.object({ id: z.string().regex(/^\w[\w-]*$/) }));

/** The latest sessions of the project in the working directory, from OpenCode's own commands. Never rejects. */
export async function recentSources(command: string, count: number, scratch: string): Promise<Source[]> {
  const output = join(scratch, "opencode-output");
  try {
    const version = await versionOf(command).catch((error: unknown) => {
      throw new Error(`${messageOf(error)}. ${HOW_TO_INSTALL}`, { cause: error });
    });
    const line = lineOf(version);
    await runInto(output, command, [...COMMANDS[line].list, "--format", "json", "--max-count", `${count}`]);
    return idsIn(await readFile(output, "utf8")).map((id) => ({
      name: id,
      async load() {
        await runInto(output, command, [...COMMANDS[line].export, id]);
        return readExportFile(output);
      },
    }));
  } catch (error) {
    return [failedSource("--recent", messageOf(error))];
  }
}

function idsIn(listing: string): string[] {
  let sessions: z.infer<typeof listSchema>;
  try {
    // OpenCode 1 prints nothing at all for an empty list.
    sessions = listSchema.parse(JSON.parse(listing.trim() || "[]"));
  } catch (error) {
    throw new Error("OpenCode's list of sessions has an unknown form. Export them yourself.", {
      cause: error,
    });
  }
  if (sessions.length === 0) {
    throw new Error(`OpenCode has no sessions for ${process.cwd()}. Run this in a project's folder.`);
  }
  return sessions.map(({ id }) => id);
}

/** Into a file, because OpenCode can exit before a pipe has drained. */
async function runInto(path: string, command: string, args: readonly string[]): Promise<void> {
  const file = await open(path, "w");
  try {
    const { file: program, shell } = launcherOf(command);
    const child = spawn(program, args, {
      shell,
      stdio: ["ignore", file.fd, "pipe"],
      timeout: TIMEOUT_MS,
    });
    const [complaint] = await Promise.all([text(child.stderr!), once(child, "close")]);
    if (child.exitCode === 0) return;
    const cause = child.killed ? "it took too long" : complaint.trim().slice(-MAX_COMPLAINT_CHARACTERS);
    throw new Error(`\`${command} ${args.join(" ")}\` failed: ${cause || "it gave no cause"}`);
  } finally {
    await file.close();
  }
}
