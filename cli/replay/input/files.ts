import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, readExportFile } from "./export-file.ts";
import { failedSource, type Source } from "./source.ts";

/** Hidden files are left out: macOS puts a `._name.json` beside each file on some disks. */
const EXPORT_NAME = /^[^.].*\.(json|gz)$/is;

/** A file, or the exports that lie directly in a folder. Never rejects. */
export async function sourcesAt(path: string): Promise<Source[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [fileSource(path)];
    const names = (await readdir(path)).filter((name) => EXPORT_NAME.test(name));
    if (names.length === 0) return [failedSource(path, "this folder holds no .json or .gz file")];
    return names
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
      .map((name) => fileSource(join(path, name)));
  } catch (error) {
    return [failedSource(path, causeOf(error))];
  }
}

function fileSource(path: string): Source {
  return { name: path, load: () => readExportFile(path) };
}
