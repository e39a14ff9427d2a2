/** Sessions that an agent keeps in a database, and hands over through its own commands. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { launcherOf, lineOf, versionOf } from "../../opencode.ts";
import type { AgentName } from "../agents.ts";
import { readSessionFile } from "./session-file.ts";
import type { DatedSource } from "./source.ts";

const TIMEOUT_MS = 120_000;
const MAX_COMPLAINT_CHARACTERS = 300;

/** An agent that lists and exports sessions as OpenCode does. */
export interface Exporter {
  readonly agent: AgentName;
  readonly command: string;
  readonly list: readonly string[];
  readonly export: readonly string[];
}

/** `--pure` loads no plugin, and `--standalone` leaves no background service running. */
const OPENCODE_ARGUMENTS = {
  1: { list: ["session", "list", "--pure"], export: ["export", "--pure"] },
  2: { list: ["session", "list", "--standalone"], export: ["session", "export", "--standalone"] },
};

/** An id goes onto a command line, which on Windows is a shell's. */
const listSchema = z.array(z.object({ id: z.string().regex(/^\w[\w-]*$/), updated: z.number().default(0) }));

/** Rejects if the command does not run. */
export async function openCodeAt(command: string): Promise<Exporter> {
  return { agent: "OpenCode", command, ...OPENCODE_ARGUMENTS[lineOf(await versionOf(command))] };
}

/** Rejects if it does not run. Kilo numbers its own versions, and has the commands of OpenCode 1. */
export async function kiloAt(command: string): Promise<Exporter> {
  await versionOf(command);
  return { agent: "Kilo", command, ...OPENCODE_ARGUMENTS[1] };
}

/** The latest sessions of the project in the working directory. */
export async function recentExports(
  exporter: Exporter,
  count: number,
  scratch: string,
): Promise<DatedSource[]> {
  const { agent, command } = exporter;
  const listing = join(scratch, `${agent}-sessions`);
  await runInto(listing, command, [...exporter.list, "--format", "json", "--max-count", `${count}`]);
  return sessionsIn(await readFile(listing, "utf8"), agent).map(({ id, updated }) => ({
    name: id,
    agent,
    updated,
    async load(onRead) {
      const output = join(scratch, `${agent}-${id}`);
      try {
        await runInto(output, command, [...exporter.export, id]);
        return { ...(await readSessionFile(output, onRead)), agent };
      } finally {
        await rm(output, { force: true });
      }
    },
  }));
}

function sessionsIn(listing: string, agent: AgentName): z.infer<typeof listSchema> {
  try {
    // OpenCode 1 prints nothing at all for an empty list.
    return listSchema.parse(JSON.parse(listing.trim() || "[]"));
  } catch (error) {
    throw new Error(`${agent}'s list of sessions has an unknown form. Export them yourself.`, {
      cause: error,
    });
  }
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
