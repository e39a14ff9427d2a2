import { setTimeout } from "node:timers/promises";
import { openHost } from "../hosts/host.js";
import { endWorkers } from "../support/compiled.js";
import { table } from "../support/markdown.js";
import { SMALL_RESULTS, syntheticSession } from "../support/workload.js";

export const title = "Memory";

const CALLS = 30;
const LONG_SESSION = [2000, 4000, 6000, 8000, 10_000];
const HUNDREDS = [1, 101, 201, 301, 401];
/** A worker collects when it sees fit, so a single reading can be 15 percent off. */
const SESSIONS_PER_READING = 13;

export function report(bench) {
  const line = bench.lines.at(-1);
  const rowsFor = (input) =>
    bench.runtimes.flatMap((runtime) => {
      const { resident, heap } = bench.probe(import.meta.url, runtime, { line, ...input });
      return [
        [runtime.name, "Resident", ...resident],
        [runtime.name, "Host thread's heap", ...heap],
      ];
    });
  const hundreds = HUNDREDS.map((first) => `${first}–${first + 99}`);
  return [
    `MB added to the process, as synthetic sessions of ${CALLS} calls are opened in turn through the OpenCode ` +
      `${line} adapter: the mean of the readings in each hundred. The host thread's garbage is collected before ` +
      "a reading; a worker's is not.",
    table(["Runtime", "Memory", "First", ...hundreds, "Worker ended"], rowsFor({})),
    "The same in one session that grows, with a reading after each 2,000 calls. The host's own copy is left out.",
    table(
      ["Runtime", "Memory", ...LONG_SESSION.map((calls) => calls.toLocaleString("en"))],
      rowsFor({ isLong: true }),
    ),
  ];
}

export async function probe({ line, isLong }) {
  const host = await openHost(line);
  const { before, columns } = await (isLong ? inOneSession(host) : inManySessions(host));
  const means = (kind) =>
    columns.map(
      (readings) =>
        readings.reduce((sum, each) => sum + each[kind] - before[kind], 0) / readings.length / 1e6,
    );
  return { resident: means("rss"), heap: means("heapUsed") };
}

/** Each request brings 250 more calls, a day after the last, so that it folds those before. */
async function inOneSession(host) {
  const { id, requests } = syntheticSession({ ...SMALL_RESULTS, calls: LONG_SESSION.at(-1) + 10 }, 1);
  const { messages } = requests[0];
  const before = await settledUsage();
  const columns = [];
  let calls = 0;
  let requestsMade = 0;
  for (const [index, message] of messages.entries()) {
    message.time += requestsMade * 86_400_000;
    if (message.role === "assistant" && calls >= 250 * (requestsMade + 1)) {
      message.time += 86_400_000;
      await host.play({ id, requests: [{ messages: messages.slice(0, index), answer: message }] });
      if (LONG_SESSION.includes(250 * ++requestsMade)) columns.push([await settledUsage()]);
    }
    calls += message.calls.length;
  }
  return { before, columns };
}

async function inManySessions(host) {
  const before = await settledUsage();
  async function readingsFor(first, count) {
    const readings = [];
    for (let seed = first; seed < first + count; seed++) {
      const session = syntheticSession({ seed, calls: CALLS }, 2);
      await host.play(session);
      host.close(session.id);
      if (seed % SESSIONS_PER_READING === 0) readings.push(await settledUsage());
    }
    return readings;
  }

  const columns = [await readingsFor(0, 1)];
  for (const first of HUNDREDS) columns.push(await readingsFor(first, 100));
  await endWorkers();
  await setTimeout(1000);
  columns.push([await settledUsage()]);
  return { before, columns };
}

async function settledUsage() {
  globalThis.gc();
  // Freed pages go back to the system a moment later.
  await setTimeout(30);
  return process.memoryUsage();
}
