import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
  readdirSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** Contents by relative path. An object is written as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));

export const scratchFolder = () => realpathSync(mkdtempSync(join(tmpdir(), "dcp-e2e-")));

export function writeFiles(folder: string, files: Files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

export const SOURCE_FOLDERS = readdirSync(CHECKOUT).filter((name) =>
  /^(kernel|strategies|cli|host-.*)$/.test(name),
);

/** Copies the plugin without `dist`, which may be older than the sources. */
export function snapshotSources(folder: string) {
  for (const name of ["package.json", "dcp.schema.json", "entries", ...SOURCE_FOLDERS]) {
    if (existsSync(join(CHECKOUT, name)))
      cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  }
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"), "junction");
}

/** Plausible source code of about 20 tokens a line, which shares no line with that of another name. */
export const sourceFile = (name: string, lines = 150) =>
  Array.from(
    { length: lines },
    (_, line) =>
      `export const ${name}Value${line + 1} = compute("${name}", ${(line * 7919) % 1000}); // step ${line + 1}\n`,
  ).join("");
