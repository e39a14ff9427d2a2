import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, readSessionFile } from "./session-file.ts";
import { failedSource, type Source } from "./source.ts";

const EXPORT_NAME = /\.(json|gz)$/i;
const LOG_NAME = /\.jsonl(\.gz|\.zst)?$/i;

/** A file, or the exports that lie directly in a folder and the logs anywhere below it. Never rejects. */
export async function sourcesAt(path: string): Promise<Source[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [fileSource(path)];
    const logs = await logsBelow(path);
    const exports = (await readdir(path)).filter((name) => isVisible(name) && EXPORT_NAME.test(name));
    const paths = new Set([...logs, ...exports.map((name) => join(path, name))]);
    if (paths.size === 0) return [failedSource(path, "this folder holds no .json, .jsonl or .gz file")];
    return [...paths]
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
      .map((each) => ({ ...fileSource(each), mayBeOther: logs.length > 0 }));
  } catch (error) {
    return [failedSource(path, causeOf(error))];
  }
}

export function fileSource(path: string): Source {
  return { name: path, load: (onRead) => readSessionFile(path, onRead) };
}

/** Agents sort their logs into folders, by project or by date. */
export async function logsBelow(folder: string): Promise<string[]> {
  const logs: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!isVisible(entry.name)) continue;
    if (entry.isDirectory()) logs.push(...(await logsBelow(path)));
    else if (LOG_NAME.test(entry.name)) logs.push(path);
  }
  return logs;
}

/** macOS puts a `._name.json` beside each file on some disks. */
function isVisible(name: string): boolean {
  return !name.startsWith(".");
}
