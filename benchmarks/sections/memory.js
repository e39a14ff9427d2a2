import { setTimeout } from "node:timers/promises";
import { openHost } from "../hosts/host.js";
import { endWorkers } from "../support/compiled.js";
import { table } from "../support/markdown.js";
import { SMALL_RESULTS, syntheticSession } from "../support/workload.js";

export const title = "Memory";

const CALLS = 30;
const LONG_SESSION = [2000, 4000, 6000, 8000, 10_000];
const CALLS_PER_DAY = 250;
const USUAL_LIMIT = { context: 200_000, output: 32_000 };
/** Bun gives pages back over several collections, and one reading alone can be a third too high. */
const SETTLING = { collections: 4, pauseMs: 300 };
/** Otherwise Node keeps the pages that the stand-in's copies of the history have left nearly empty. */
const COMPACTING = { type: "major", execution: "sync", flavor: "last-resort" };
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
  const host = await openHost(line, isLong ? { limit: USUAL_LIMIT } : {});
  const { before, columns } = await (isLong ? inOneSession(host) : inManySessions(host));
  const means = (kind) =>
    columns.map(
      (readings) =>
        readings.reduce((sum, each) => sum + each[kind] - before[kind], 0) / readings.length / 1e6,
    );
  return { resident: means("rss"), heap: means("heapUsed") };
}

/** Each request brings more calls, a day after the last, so that it folds those before. */
async function inOneSession(host) {
  const session = syntheticSession({ ...SMALL_RESULTS, calls: LONG_SESSION.at(-1) + 10 }, 1);
  const { id } = session;
  const [{ messages }] = session.requests;
  const requests = [];
  let calls = 0;
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant" && calls >= CALLS_PER_DAY * (requests.length + 1))
      requests.push({ messages: messages.slice(0, index), answer: message });
    message.time += requests.length * 86_400_000;
    calls += message.calls.length;
  }
  // This makes the stand-in store its copy of the whole history, without a word to the plugin.
  host.prepare(id, requests.at(-1));

  const before = await usageAtRest();
  const columns = [];
  for (const [index, request] of requests.entries()) {
    await host.play({ id, requests: [request] });
    if (!LONG_SESSION.includes(CALLS_PER_DAY * (index + 1))) continue;
    columns.push([await usageAtRest()]);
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

/** The pauses also let folded text leave memory, as it does while the model answers. */
async function usageAtRest() {
  for (let round = 0; round < SETTLING.collections; round++) {
    globalThis.gc(COMPACTING);
    await setTimeout(SETTLING.pauseMs);
  }
  return process.memoryUsage();
}

async function settledUsage() {
  globalThis.gc();
  // Freed pages go back to the system a moment later.
  await setTimeout(30);
  return process.memoryUsage();
}
