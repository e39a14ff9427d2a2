import { setTimeout } from "node:timers/promises";
import { openHost } from "../hosts/host.js";
import { endWorkers, workerCount } from "../support/compiled.js";
import { table, target } from "../support/markdown.js";
import { syntheticSession } from "../support/workload.js";

export const title = "Memory";

const CALLS = 30;
const HUNDREDS = [1, 101, 201, 301, 401];
/** A worker collects when it sees fit, so a single reading can be 15 percent off. */
const SESSIONS_PER_READING = 13;
/** Memory that grows by less than this counts as level. */
const LEVEL_PERCENT = 10;

export function report(bench) {
  const line = bench.lines.at(-1);
  const results = bench.runtimes.map((runtime) => bench.probe(import.meta.url, runtime, { line }));
  const rows = results.flatMap(({ resident, heap }, index) => [
    [bench.runtimes[index].name, "Resident", ...resident],
    [bench.runtimes[index].name, "Host thread's heap", ...heap],
  ]);
  const withOne = results.map(({ resident }) => resident[0]);
  const workers = results.map((result) => result.workers);
  const growth = results.map(({ resident }) => 100 * (resident.at(-2) / resident[2] - 1));
  const hundreds = HUNDREDS.map((first) => `${first}–${first + 99}`);
  return [
    `MB added to the process, as synthetic sessions of ${CALLS} calls are opened in turn through the OpenCode ` +
      `${line} adapter: the mean of the readings in each hundred. The host thread's garbage is collected before ` +
      "a reading; a worker's is not.",
    table(["Runtime", "Memory", "First", ...hundreds, "Worker ended"], rows),
    [
      target("The whole plugin with one worker and one session", withOne, { atMost: 150, unit: "MB" }),
      target("Workers without a queue", workers, { atMost: 1, unit: "started" }),
      target("Growth from the second hundred to the fifth", growth, {
        atMost: LEVEL_PERCENT,
        unit: "percent",
      }),
    ].join("\n"),
  ];
}

export async function probe({ line }) {
  const host = await openHost(line);
  const before = await settledUsage();
  let workers = 0;
  async function readingsFor(first, count) {
    const readings = [];
    for (let seed = first; seed < first + count; seed++) {
      const session = syntheticSession({ seed, calls: CALLS }, 2);
      await host.play(session);
      host.close(session.id);
      workers = Math.max(workers, await workerCount());
      if (seed % SESSIONS_PER_READING === 0) readings.push(await settledUsage());
    }
    return readings;
  }

  const columns = [await readingsFor(0, 1)];
  for (const first of HUNDREDS) columns.push(await readingsFor(first, 100));
  await endWorkers();
  await setTimeout(1000);
  columns.push([await settledUsage()]);
  const means = (kind) =>
    columns.map(
      (readings) =>
        readings.reduce((sum, each) => sum + each[kind] - before[kind], 0) / readings.length / 1e6,
    );
  return { resident: means("rss"), heap: means("heapUsed"), workers };
}

async function settledUsage() {
  globalThis.gc();
  // Freed pages go back to the system a moment later.
  await setTimeout(30);
  return process.memoryUsage();
}
