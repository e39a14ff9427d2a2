import { MODEL } from "../hosts/common.js";
import { assertAnswered, LIMIT, NO_DEADLINE } from "../hosts/host.js";
import { importSession } from "../real/import-session.js";
import { withRealHost } from "../real/real-host.js";
import { table } from "../support/markdown.js";
import { SMALL_RESULTS, syntheticSession } from "../support/workload.js";

export const title = "In the real OpenCode";

const CALLS = 10_000;
const COMMANDS = ["", "context", "stats", "list", "sweep 20", "restore 1", "manual off"];
const OPTIONS = { dcp: { workers: NO_DEADLINE }, models: { [MODEL.id]: { limit: LIMIT } } };
const FOLDED = /\[dcp folded \d/;
const FIRST_REQUEST = "First request";

export async function report(bench) {
  const { messages } = syntheticSession({ ...SMALL_RESULTS, calls: CALLS }, 1).requests[0];
  const results = [];
  for (const line of bench.lines)
    results.push(await withRealHost(bench, line, OPTIONS, (...real) => timeSession(messages, ...real)));

  const rows = Object.keys(results[0]).map((name) => [
    name,
    ...results.flatMap((samples) => [samples[name].time, samples[name].stall]),
  ]);
  return [
    `The real binaries with a scripted model, and an imported synthetic session of ${CALLS.toLocaleString("en")} ` +
      "calls. Each figure is one run, timed inside OpenCode, with all that OpenCode does for the plugin meanwhile.",
    table(["Action", ...bench.lines.flatMap((line) => [`OpenCode ${line}, ms`, "Stall, ms"])], rows),
  ];
}

const nameOf = (args) => `\`${`/dcp ${args.split(" ")[0]}`.trim()}\``;

async function timeSession(messages, host, takeSamples) {
  const session = await importSession(host, messages);
  const model = host.modelRef(MODEL.id);
  const time = async (name, action) => {
    await action;
    return takeSamples().find((sample) => sample.name === name);
  };
  const prompt = () => time("request", session.prompt("Go on."));
  const command = (args) => time("command", host.driver.command(session, "dcp", args, model));

  const samples = { [FIRST_REQUEST]: await prompt(), "Next request": await prompt() };
  if (!FOLDED.test(JSON.stringify(session.lastRequest))) throw new Error("Nothing was folded.");
  for (const args of COMMANDS) samples[nameOf(args)] = await command(args);
  await host.restart("SIGKILL");
  samples[`${nameOf("context")} as the first action after a start`] = await command("context");

  // Read once, since that takes seconds.
  const answers = await session.notices();
  [...COMMANDS, "context"].forEach((args, index) => assertAnswered(args, answers[index]));
  const problem = host.toasts.find((toast) => !toast.startsWith("DCP "));
  if (problem) throw new Error(`The plugin reported a problem: ${problem}`);
  return samples;
}
