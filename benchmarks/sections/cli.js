import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { OPENCODE_2 } from "../support/bench.js";
import { table } from "../support/markdown.js";
import { timed } from "../support/timing.js";

export const title = "Command line";

export async function report(bench) {
  const { runtimes, options } = bench;
  const entry = join(bench.package, "entries/cli.js");
  const rows = [];
  async function measure(name, args) {
    const times = [];
    for (const runtime of runtimes)
      times.push((await timed(() => bench.run(runtime, [entry, ...args]))).time);
    rows.push([name, ...times]);
  }

  await measure("`--help`", ["--help"]);
  await measure("`create-strategy`", ["create-strategy", "example"]);
  await measure("`doctor`", ["doctor", ...installation(bench)]);
  await measure("`replay --sample`", ["replay", "--sample"]);
  await measure("`replay --sample --html`", ["replay", "--sample", "--html", "report.html"]);
  if (options.exports) await measure("`replay` of all exports", ["replay", options.exports]);
  return [
    "From the start of the process to its end.",
    table(["Command", ...runtimes.map(({ name }) => `${name}, ms`)], rows),
  ];
}

/** The arguments for a project that lists the plugin, and for an OpenCode that is not told to be Bun. */
function installation(bench) {
  const project = bench.newFolder();
  const opencode = join(project, "opencode");
  writeFileSync(join(project, "opencode.json"), JSON.stringify({ plugin: [bench.package] }));
  writeFileSync(opencode, `#!/bin/sh\nunset BUN_BE_BUN\nexec "${OPENCODE_2}" "$@"\n`, { mode: 0o755 });
  return [project, "--opencode", opencode];
}
