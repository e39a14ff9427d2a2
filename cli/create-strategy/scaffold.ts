import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { manifest, packageFolder } from "../manifest.ts";
import type { Names } from "./names.ts";

/** Among the sources, also for the compiled module: tsc copies no template. */
const TEMPLATE = join(packageFolder, "cli/create-strategy/template");

/** Writes a package into a new or empty folder, which may be a fresh git repository. Overwrites nothing. */
export async function scaffold(names: Names, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).some((name) => name !== ".git")) {
    throw new Error(`${folder} is not empty; name another folder after the strategy's name`);
  }
  // npm would leave these two out of our tarball, or take them for our own.
  const files: Record<string, string> = {
    "package.json": `${JSON.stringify(manifestFor(names), null, 2)}\n`,
    ".gitignore": "node_modules/\n*.tgz\n",
  };
  for (const name of await readdir(TEMPLATE)) {
    const text = await readFile(join(TEMPLATE, name), "utf8");
    files[name] = text
      .replaceAll("dcp-strategy-my-strategy", names.npm)
      .replaceAll("myStrategy", names.strategy);
  }
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text, { flag: "wx" });
}

function manifestFor({ npm }: Names): object {
  return {
    name: npm,
    version: "0.1.0",
    description: "A pruning strategy for dcp-kernel",
    keywords: ["dcp-strategy", "dcp-kernel", "opencode"],
    type: "module",
    engines: manifest.engines,
    exports: "./index.js",
    files: ["**/*.js", "!**/*.test.js"],
    scripts: { test: "node --test" },
    // No registry has the package.
    devDependencies: { "dcp-kernel": `file:${packageFolder}` },
  };
}
