import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { resolve } from "node:path";
import { Argument, Command, Option } from "commander";
import { Bench, RUNTIMES } from "./support/bench.js";

/** Each is a module in `sections/` with a `title` and a `report`, and mostly a `probe` that the report runs. */
const SECTIONS = [
  "requests",
  "sessions",
  "tokenizer",
  "throughput",
  "memory",
  "commands",
  "start",
  "real",
  "cli",
];

const program = new Command("npm run bench --")
  .description("Times the compiled plugin and prints the results as Markdown.")
  .addArgument(new Argument("[sections...]", "the sections to run; all by default").choices(SECTIONS))
  .addOption(new Option("--runtime <name>", "only this runtime").choices(Object.keys(RUNTIMES)))
  .addOption(new Option("--opencode <line>", "only this OpenCode line").choices(["1", "2"]))
  .option("--exports <folder>", "also time the OpenCode exports in this folder", (path) => resolve(path))
  .option("--dcp", "install DCP 3.1.14 into a scratch folder and time it in the sessions section")
  .option("--profile <folder>", "write a CPU profile of each probe there", (path) => resolve(path))
  .parse();

const bench = new Bench(program.opts());
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, ` +
    `${process.platform}, load ${loadavg()[0].toFixed(1)} at the start. ` +
    `${bench.runtimes.map((runtime) => `${runtime.name} ${bench.versionOf(runtime)}`).join(" and ")}. ` +
    "A stall is the longest that the event loop was held.",
);
bench.compile();
for (const name of program.args.length > 0 ? program.args : SECTIONS) {
  const start = performance.now();
  const { title, report } = await import(`./sections/${name}.js`);
  try {
    console.log(`\n## ${title}\n\n${(await report(bench)).filter(Boolean).join("\n\n")}`);
  } catch (error) {
    console.error(`\nThe section ${name} failed: ${error.message}${error.cause ? ` (${error.cause})` : ""}`);
    process.exitCode = 1;
  }
  console.error(`(${name} took ${Math.round((performance.now() - start) / 1000)} s)`);
}
