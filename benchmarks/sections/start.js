import { withRealHost } from "../real/real-host.js";
import { table } from "../support/markdown.js";
import { median } from "../support/timing.js";

export const title = "OpenCode's start";

const STARTS = 3;

export async function report(bench) {
  const rows = [];
  for (const line of bench.lines) {
    const starts = await withRealHost(bench, line, {}, timeStarts);
    rows.push([`OpenCode ${line}`, starts[0], median(starts)]);
  }
  return [
    "The real binaries with a scripted model. A wrapper inside OpenCode times importing and setting up the " +
      `compiled plugin, in ${STARTS} starts. The first worker starts later, with the first request.`,
    table(["Host", "First start, ms", "Median, ms"], rows),
  ];
}

/** A whole start varies by far more than we add to it, so only our part is timed. */
async function timeStarts(host, takeSamples) {
  const starts = [];
  while (starts.length < STARTS) {
    if (starts.length > 0) await host.restart("SIGKILL");
    // OpenCode loads its plugins when a project is first used.
    await (await host.session()).prompt("Hello");
    // It may set a plugin up for more than one folder. The first time includes the import.
    starts.push(Math.max(...takeSamples().flatMap(({ name, time }) => (name === "start" ? time : []))));
  }
  return starts;
}
