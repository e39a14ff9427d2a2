import { join } from "node:path";
import { table, target } from "../support/markdown.js";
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
    return times.map((time) => time / 1000);
  }

  await measure("`--help`", ["--help"]);
  await measure("`replay --sample`", ["replay", "--sample"]);
  await measure("`replay --sample --html`", ["replay", "--sample", "--html", "report.html"]);
  const exports = options.exports && (await measure("`replay` of all exports", ["replay", options.exports]));
  return [
    "From the start of the process to its end.",
    table(["Command", ...runtimes.map(({ name }) => `${name}, ms`)], rows),
    exports && target("`replay` of all exports", exports, { atMost: 30, unit: "s" }),
  ];
}
