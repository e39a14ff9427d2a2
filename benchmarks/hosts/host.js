/** The plugin's real adapter, in a stand-in for either OpenCode line or for pi. */
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { importCompiled, packageUrl } from "../support/compiled.js";
import { timed } from "../support/timing.js";
import { openOpenCode1 } from "./opencode-1.js";
import { openOpenCode2 } from "./opencode-2.js";
import { openPi } from "./pi.js";

/** A request that was cut off at its deadline would look quick. */
export const NO_DEADLINE = { deadlineMs: 600_000, strategyTimeoutMs: 60_000 };

/** Large enough for every workload: a history that no model could take is not the usual case to time. */
export const LIMIT = { context: 100_000_000, output: 32_000 };

const REFUSAL = /^(\/dcp \w+: |There is no \/dcp)/;

/** A closure made beside a request would keep the host's copy of the history alive. */
const clockAt = (time) => () => time;

/** A command that fails is quick too. */
export function assertAnswered(args, answer) {
  if (!answer || REFUSAL.test(answer)) throw new Error(`/dcp ${args} failed: ${answer}`);
}

export async function openHost(
  line,
  { entry = packageUrl("entries/server.js"), config, limit = LIMIT } = {},
) {
  const folder = join(homedir(), line === "pi" ? ".pi/agent" : ".config/opencode");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "dcp.jsonc"), JSON.stringify(config ?? { workers: NO_DEADLINE }));

  const histories = new Map();
  const warnings = [];
  const texts = [];
  const plugin = line === "pi" ? await importCompiled("host-pi/extension") : (await import(entry)).default;
  const host = await { 1: openOpenCode1, 2: openOpenCode2, pi: openPi }[line](plugin, {
    limit,
    historyOf: (id) => histories.get(id) ?? [],
    onText: (text) => void texts.push(text),
    onWarning: (message) => void warnings.push(message),
  });
  const assertHealthy = () => {
    if (warnings.length > 0) throw new Error(`The plugin reported a problem: ${warnings[0]}`);
  };

  /** Does the host's own work now, and returns the function that calls the plugin. */
  function prepare(id, request) {
    const send = host.request(id, request);
    return async () => {
      histories.set(id, request.messages);
      // The cache ages as it did in the recording.
      Date.now = clockAt(request.answer.time);
      await send();
      assertHealthy();
    };
  }

  return {
    ...host,
    prepare,
    close: (id) => histories.delete(id),

    /** Times each request of the session, in turn. */
    async play({ id, requests }) {
      const samples = [];
      for (const request of requests) {
        const send = prepare(id, request);
        // The model answers in between, and what the plugin put off gets done.
        await setImmediate();
        samples.push(await timed(send));
      }
      host.endTurn?.(id);
      await setImmediate();
      return samples;
    },

    async command(id, args) {
      texts.length = 0;
      await host.command(id, args);
      assertHealthy();
      assertAnswered(args, texts.at(-1));
    },
  };
}
