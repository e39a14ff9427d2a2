import { openHost } from "../hosts/host.js";
import { DCP, installDcp } from "../support/dcp.js";
import { table } from "../support/markdown.js";
import { digest } from "../support/timing.js";
import { recordedSessions, syntheticSession } from "../support/workload.js";

export const title = "Whole sessions";

const SYNTHETIC_SESSIONS = 3;
/** With more, DCP alone would take many minutes. */
const RECORDED_SESSIONS = 4;
/** A run of ours lasts seconds, so a busy moment moves it by a quarter. One of DCP's lasts a minute. */
const RUNS = 3;

export function report(bench) {
  const { exports: folder, dcp } = bench.options;
  const rival = dcp && installDcp(bench.newFolder());
  const rows = [];
  for (const [workload, input] of [["synthetic", {}], ...(folder ? [["exports", { folder }]] : [])]) {
    const measure = (plugin, { name, runtime, line }, options) => {
      const probe = () => bench.probe(import.meta.url, runtime, { ...input, line, options });
      const results = Array.from({ length: options ? 1 : RUNS }, probe).sort((a, b) => a.median - b.median);
      const result = results[results.length >> 1];
      rows.push([workload, name, plugin, result.count, result.median, result.p99, result.stall]);
    };
    for (const setup of bench.setups) {
      measure("dcp-kernel", setup);
      // DCP takes about a minute for a workload, so it gets only the more telling one.
      if (!rival || input.folder !== folder || setup.line !== 1 || setup.runtime.name !== "Bun") continue;
      measure(DCP, setup, rival);
    }
  }
  if (rival && !rows.some((row) => row.includes(DCP))) throw new Error("--dcp needs Bun and OpenCode 1");
  return [
    `Every request of ${SYNTHETIC_SESSIONS} synthetic sessions, from the start of the process` +
      (folder ? `, and of up to ${RECORDED_SESSIONS} exports, evenly spaced by name.` : ".") +
      ` For dcp-kernel, the middle one of ${RUNS} runs.`,
    table(["Sessions", "Host", "Plugin", "Requests", "Median, ms", "p99, ms", "p99 stall, ms"], rows),
  ];
}

export async function probe({ line, folder, options }) {
  const sessions = folder
    ? await recordedSessions(folder, RECORDED_SESSIONS)
    : Array.from({ length: SYNTHETIC_SESSIONS }, (_, index) => syntheticSession({ seed: index + 1 }));
  const host = await openHost(line, options);
  const samples = [];
  for (const session of sessions) samples.push(...(await host.play(session)));
  return digest(samples);
}
