/**
 * Writes the package's library entries and their types into `entries/`, or the folder named as the argument.
 * An install from git has no build step, so they are committed.
 */
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { format, resolveConfig } from "prettier";
import { Declarations } from "./declarations.ts";

/** For each entry, the module that it loads, and then those whose types it also publishes. */
const ENTRIES = {
  kernel: [
    "host-opencode/embedding",
    "kernel/conversation/conversation",
    "kernel/host",
    "kernel/strategy-api",
  ],
  strategies: ["strategies/published"],
  testing: ["host-shared/testing"],
};
const HEADER = "// Written by `npm run entries`. Change the sources instead.\n";

const root = resolve(import.meta.dirname, "..");
const fileOf = (module: string): string => join(root, `${module}.ts`);
const declarations = new Declarations(Object.values(ENTRIES).flat().map(fileOf));

async function write(name: string, code: string): Promise<void> {
  const filepath = join(root, "entries", name);
  const text = await format(HEADER + code, { ...(await resolveConfig(filepath)), filepath });
  await writeFile(process.argv[2] ? join(process.argv[2], name) : filepath, text);
}

for (const [entry, modules] of Object.entries(ENTRIES)) {
  const { values, types } = declarations.of(modules.map(fileOf));
  await write(`${entry}.d.ts`, types);
  await write(
    `${entry}.js`,
    `import { load } from "./load.js";\n\nexport const { ${values.join()} } = await load("${modules[0]}");`,
  );
}
