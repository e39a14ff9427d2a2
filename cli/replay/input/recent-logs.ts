/** Sessions that an agent keeps as files. The names of its folders cannot be decoded, so each log is asked. */
import { existsSync, readFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { textOf } from "../../../host-shared/index.ts";
import { claudeCode } from "../logs/claude-code.ts";
import { codex } from "../logs/codex.ts";
import { parseRow, type Header, type LogFormat } from "../logs/format.ts";
import { pi } from "../logs/pi.ts";
import { fileSource, logsBelow } from "./files.ts";
import { linesOf } from "./lines.ts";
import type { DatedSource } from "./source.ts";

export interface LogStore {
  readonly format: LogFormat;
  readonly folders: readonly string[];
}

/** The agents that have a folder of logs on this machine. */
export function logStores(): LogStore[] {
  const { PI_CODING_AGENT_DIR, CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const codexHome = expanded(CODEX_HOME || "~/.codex");
  return [
    { format: pi, folders: piFolders(expanded(PI_CODING_AGENT_DIR || "~/.pi/agent")) },
    { format: claudeCode, folders: [join(expanded(CLAUDE_CONFIG_DIR || "~/.claude"), "projects")] },
    { format: codex, folders: [join(codexHome, "sessions"), join(codexHome, "archived_sessions")] },
  ]
    .map(({ format, folders }) => ({ format, folders: folders.filter((folder) => existsSync(folder)) }))
    .filter(({ folders }) => folders.length > 0);
}

/** The latest sessions of the project in the working directory, without those of subagents. */
export async function recentLogs({ format, folders }: LogStore, count: number): Promise<DatedSource[]> {
  const paths = new Set((await Promise.all(folders.map(logsBelow))).flat());
  const logs = await Promise.all([...paths].map(async (path) => ({ path, updated: await updatedAt(path) })));
  const isInProject = projectAround(process.cwd());
  const found: DatedSource[] = [];
  for (const { path, updated } of logs.sort((a, b) => b.updated - a.updated)) {
    if (found.length === count) break;
    // A log that cannot be read may well be another project's.
    const header = await headerOf(path, format).catch(() => undefined);
    if (header && !header.isSubAgent && isInProject(header.directory))
      found.push({ ...fileSource(path), agent: format.agent, updated });
  }
  return found;
}

async function updatedAt(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
}

async function headerOf(path: string, format: LogFormat): Promise<Header | undefined> {
  for await (const line of linesOf(path)) {
    const header = format.headerIn(parseRow(line) ?? {});
    if (header) return header;
  }
  return undefined;
}

/** A project is a git repository with all its folders, or else one folder. */
function projectAround(start: string): (directory: string) => boolean {
  for (let root = start; root !== dirname(root); root = dirname(root)) {
    if (existsSync(join(root, ".git"))) return (directory) => `${directory}${sep}`.startsWith(root + sep);
  }
  return (directory) => directory === start;
}

function piFolders(home: string): string[] {
  const settings = [join(".pi", "settings.json"), join(home, "settings.json")]
    .filter((path) => existsSync(path))
    .map((path) => textOf(parseRow(readFileSync(path, "utf8").trim())?.sessionDir));
  const chosen = [process.env.PI_CODING_AGENT_SESSION_DIR ?? "", ...settings].filter(Boolean);
  return [...chosen.map(expanded), join(home, "sessions")];
}

function expanded(path: string): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));
}
