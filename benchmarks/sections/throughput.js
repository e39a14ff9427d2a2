import { setImmediate } from "node:timers/promises";
import { NO_DEADLINE, openHost } from "../hosts/host.js";
import { importCompiled, workerCount } from "../support/compiled.js";
import { table } from "../support/markdown.js";
import { timed } from "../support/timing.js";
import { syntheticSession } from "../support/workload.js";

export const title = "Concurrent sessions";

const SESSIONS = 32;
const CALLS = 8;
const CONCURRENCIES = [1, 8, 32];
const NO_POOL = 0;

export function report(bench) {
  const line = bench.lines.at(-1);
  const rows = bench.runtimes.flatMap((runtime) =>
    [NO_POOL, 1, 2, 4].map((workers) => {
      const { rates, stall, started } = bench.probe(import.meta.url, runtime, { line, workers });
      return [runtime.name, workers === NO_POOL ? "no pool" : `${workers}`, started, ...rates, stall];
    }),
  );
  return [
    `Requests per second through the OpenCode ${line} adapter, for ${SESSIONS} new synthetic sessions of ` +
      `${CALLS} calls, so many at a time. Without the pool, the workers' code runs on the host thread.`,
    table(
      [
        "Runtime",
        "Workers allowed",
        "Started",
        ...CONCURRENCIES.map((n) => `${n} at a time`),
        "Longest stall, ms",
      ],
      rows,
    ),
  ];
}

export async function probe({ line, workers }) {
  if (workers === NO_POOL) await bypassPool();
  const host = await openHost(line, { config: { workers: { ...NO_DEADLINE, max: Math.max(1, workers) } } });
  let seed = 0;
  const newSessions = () =>
    Array.from({ length: SESSIONS }, () => {
      const { id, requests } = syntheticSession({ seed: ++seed, calls: CALLS });
      return requests.map((request) => host.prepare(id, request));
    });

  // Starts the workers and lets the compiler settle.
  await playAll(newSessions(), SESSIONS);
  const results = [];
  for (const concurrency of CONCURRENCIES) {
    const sessions = newSessions();
    const { time, stall } = await timed(() => playAll(sessions, concurrency));
    results.push({ rate: (1000 * sessions.flat().length) / time, stall });
  }
  return {
    rates: results.map(({ rate }) => rate),
    stall: Math.max(...results.map(({ stall }) => stall)),
    started: await workerCount(),
  };
}

function playAll(sessions, concurrency) {
  const waiting = sessions.values();
  const lane = async () => {
    for (const session of waiting) for (const send of session) await setImmediate().then(send);
  };
  return Promise.all(Array.from({ length: concurrency }, lane));
}

async function bypassPool() {
  const { Pool } = await importCompiled("kernel/workers/pool");
  const { handle } = await importCompiled("kernel/workers/thread/tasks");
  const progress = new Int32Array(1);
  Pool.prototype.run = (name, input) => handle({ name, input, progress });
}
