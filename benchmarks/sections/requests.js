import { openHost } from "../hosts/host.js";
import { table } from "../support/markdown.js";
import { digest } from "../support/timing.js";
import {
  megabytesOf,
  resumedNextDay,
  SMALL_RESULTS,
  syntheticSession,
  textsOf,
} from "../support/workload.js";

export const title = "One request";

const WARM_REQUESTS = 12;
/** The last is as large as the one before it, in far fewer results. */
const HISTORIES = [{ calls: 100 }, { calls: 1000 }, { calls: 10_000 }, { calls: 800, functionsPerFile: 60 }];

export function report(bench) {
  const inPi = bench.runtimes.map((runtime) => ({ runtime, line: "pi", name: `${runtime.name}, pi` }));
  const runs = [...bench.setups, ...inPi].map(({ name, runtime, line }) =>
    HISTORIES.map((history) => ({
      name,
      ...history,
      ...bench.probe(import.meta.url, runtime, { line, history }),
    })),
  );
  const rows = runs
    .flat()
    .map(({ name, calls, megabytes, cold, warm }) => [
      name,
      calls,
      megabytes,
      cold.time,
      cold.stall,
      warm.median,
      warm.stall,
    ]);
  return [
    "Synthetic histories. Cold is the first request of a new process, which starts a worker, counts the " +
      `whole history and prunes it. Warm is the median time and the longest stall of the next ${WARM_REQUESTS}.`,
    table(["Host", "Calls", "MB", "Cold, ms", "Cold stall, ms", "Warm, ms", "Warm stall, ms"], rows),
  ];
}

export async function probe({ line, history }) {
  const options = { ...SMALL_RESULTS, ...history, calls: history.calls + WARM_REQUESTS };
  const session = resumedNextDay(syntheticSession(options, WARM_REQUESTS + 1));
  const megabytes = megabytesOf(textsOf(session.requests[0]));
  const [cold, ...warm] = await (await openHost(line)).play(session);
  return { megabytes, cold, warm: digest(warm) };
}
