import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createJiti } from "jiti";
import { table, target } from "../support/markdown.js";
import { median } from "../support/timing.js";

export const title = "OpenCode's start";

const STARTS = 3;

export async function report(bench) {
  const { Host } = await createJiti(import.meta.url).import("../../test/e2e/support/host/host.ts");
  const rows = [];
  for (const line of bench.lines) {
    const folder = bench.newFolder();
    const readTimes = writeStopwatch(folder, pathToFileURL(join(bench.package, "entries/server.js")).href);
    const host = new Host(line, { plugin: pathToFileURL(folder).href });
    const starts = [];
    try {
      while (starts.length < STARTS) {
        await (starts.length === 0 ? host.start() : host.restart("SIGKILL"));
        // OpenCode loads its plugins when a project is first used.
        await (await host.session()).prompt("Hello");
        starts.push(readTimes());
      }
    } finally {
      await host.stop();
    }
    rows.push([`OpenCode ${line}`, starts[0], median(starts)]);
  }
  return [
    "The real binaries with a scripted model. A wrapper inside OpenCode times importing and setting up the " +
      `compiled plugin, in ${STARTS} starts. The first worker starts later, with the first request.`,
    table(["Host", "First start, ms", "Median, ms"], rows),
    target(
      "Added to OpenCode's start",
      rows.map((row) => row[2]),
      { atMost: 100, unit: "ms" },
    ),
  ];
}

/** Makes `folder` a plugin that times ours. A whole start varies by far more than we add to it. */
function writeStopwatch(folder, entry) {
  const log = join(folder, "times");
  const manifest = { name: "stopwatch", type: "module", exports: { "./server": "./server.js" } };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(
    join(folder, "server.js"),
    `import { appendFileSync } from "node:fs";
    const timed = (method) => async (...args) => {
      const start = performance.now();
      const { default: plugin } = await import(${JSON.stringify(entry)});
      const result = await plugin[method](...args);
      appendFileSync(${JSON.stringify(log)}, performance.now() - start + "\\n");
      return result;
    };
    export default { id: "stopwatch", server: timed("server"), setup: timed("setup") };`,
  );
  return () => {
    const times = readFileSync(log, "utf8").trim().split("\n").map(Number);
    rmSync(log);
    // OpenCode may set a plugin up for more than one folder. The first time includes the import.
    return Math.max(...times);
  };
}
