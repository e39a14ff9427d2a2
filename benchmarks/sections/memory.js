import { setTimeout } from "node:timers/promises";
import { openHost } from "../hosts/host.js";
import { workerCount } from "../support/compiled.js";
import { table, target } from "../support/markdown.js";
import { syntheticSession } from "../support/workload.js";

export const title = "Memory";

const CALLS = 30;
const CHECKPOINTS = [1, 100, 300, 500];
/** Memory that grows by less than this counts as level. */
const LEVEL_PERCENT = 10;

export function report(bench) {
  const line = bench.lines.at(-1);
  const results = bench.runtimes.map((runtime) => bench.probe(import.meta.url, runtime, { line }));
  const rows = results.flatMap(({ resident, heap }, index) => [
    [bench.runtimes[index].name, "Resident", ...resident],
    [bench.runtimes[index].name, "Host thread's heap", ...heap],
  ]);
  const firstWorker = results.map(({ resident }) => resident[0]);
  const workers = results.map((result) => result.workers);
  const growth = results.map(({ resident }) => 100 * (resident.at(-1) / resident[1] - 1));
  return [
    `MB added to the process, as synthetic sessions of ${CALLS} calls are opened in turn through the OpenCode ` +
      `${line} adapter. The host thread's garbage is collected first; a worker's is not.`,
    table(["Runtime", "Memory", ...CHECKPOINTS.map((count) => `After ${count}`)], rows),
    [
      target("One tokenizing worker with one session", firstWorker, { atMost: 150, unit: "MB" }),
      target("Workers without a queue", workers, { atMost: 1, unit: "started" }),
      target("Growth from 100 to 500 sessions", growth, { atMost: LEVEL_PERCENT, unit: "percent" }),
    ].join("\n"),
  ];
}

export async function probe({ line }) {
  const host = await openHost(line);
  const before = await settledUsage();
  const result = { resident: [], heap: [], workers: 0 };
  for (let seed = 1; seed <= CHECKPOINTS.at(-1); seed++) {
    const session = syntheticSession({ seed, calls: CALLS }, 2);
    await host.play(session);
    host.close(session.id);
    result.workers = Math.max(result.workers, await workerCount());
    if (!CHECKPOINTS.includes(seed)) continue;
    const { rss, heapUsed } = await settledUsage();
    result.resident.push((rss - before.rss) / 1e6);
    result.heap.push((heapUsed - before.heapUsed) / 1e6);
  }
  return result;
}

async function settledUsage() {
  globalThis.gc();
  // Freed pages go back to the system a moment later.
  await setTimeout(100);
  return process.memoryUsage();
}
