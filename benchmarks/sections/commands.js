import { openHost } from "../hosts/host.js";
import { table } from "../support/markdown.js";
import { median, timed } from "../support/timing.js";
import { resumedNextDay, SMALL_RESULTS, syntheticSession } from "../support/workload.js";

export const title = "Commands and tools";

const CALLS = 10_000;
const STORED_SESSIONS = 1000;
const ROUNDS = 3;

export function report(bench) {
  const results = bench.setups.map(({ runtime, line }) => bench.probe(import.meta.url, runtime, { line }));
  const rows = Object.keys(results[0]).map((name) => [name, ...results.map((times) => times[name])]);
  return [
    `Milliseconds, in a synthetic session of ${CALLS.toLocaleString("en")} calls with ` +
      `${STORED_SESSIONS.toLocaleString("en")} other sessions stored: the median of ${ROUNDS} runs.`,
    table(["Action", ...bench.setups.map(({ name }) => name)], rows),
  ];
}

export async function probe({ line }) {
  const host = await openHost(line);
  for (let seed = 2; seed < 2 + STORED_SESSIONS; seed++) {
    await host.play(syntheticSession({ ...SMALL_RESULTS, seed, calls: 1 }, 1));
  }
  const session = resumedNextDay(syntheticSession({ ...SMALL_RESULTS, calls: CALLS }, 2));
  await host.play(session);

  const times = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, action] of Object.entries(actions(host, session, round))) {
      (times[name] ??= []).push((await timed(action)).time);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
}

/** Each round works on other results, since a repeated order would have nothing to do. */
function actions(host, { id, requests }, round) {
  const { messages } = requests.at(-1);
  const calls = messages.flatMap((message) => message.calls);
  // In a session that the plugin meets as a whole, handles count the calls from 1.
  const reads = calls.flatMap(({ tool }, index) => (tool === "read" ? `${index + 1}` : []));
  const [discarded, extracted, pinned] = reads.slice(-3 * (round + 1));
  const old = reads[round];
  const caller = { sessionID: id, messageID: messages.at(-1).id };
  const command = (args, name = args) => ({ [`\`${`/dcp ${name}`.trim()}\``]: () => host.command(id, args) });
  const tool = (name, args) => ({ [`\`${name}\``]: () => host.tool(name, args, caller) });
  return {
    ...command(""),
    ...command("context"),
    ...command("stats"),
    ...command("list"),
    ...tool("recall", { id: old }),
    ...tool("discard", { ids: [discarded] }),
    ...tool("extract", { ids: [extracted], distillation: ["Nothing in it matters."] }),
    ...command(`pin ${pinned}`, "pin"),
    ...command(`unpin ${pinned}`, "unpin"),
    ...command(`restore ${old}`, "restore"),
    ...command(`sweep ${20 * (round + 1)}`, "sweep"),
    ...command("manual off", "manual"),
    ...command("compress"),
    "Checking an edit": () => host.beforeEdit(id, calls.findLast((call) => call.tool === "edit").input),
  };
}
