/** A real OpenCode with the compiled plugin behind a stopwatch, and a scripted model. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createJiti } from "jiti";
import { packageUrl } from "../support/compiled.js";

const { Host } = await createJiti(import.meta.url).import("../../test/e2e/support/host/host.ts");

/** `use` gets the host, and a function that gives the samples which the stopwatch has taken since its last call. */
export async function withRealHost(bench, line, options, use) {
  const log = join(bench.newFolder(), "times");
  const takeSamples = () => {
    const lines = readFileSync(log, "utf8").split("\n").slice(0, -1);
    writeFileSync(log, "");
    return lines.map((json) => JSON.parse(json));
  };
  const host = new Host(line, {
    ...options,
    plugin: new URL(".", import.meta.url).href,
    env: { DCP_ENTRY: packageUrl("entries/server.js"), DCP_TIMES: log },
  });
  try {
    return await use(await host.start(), takeSamples);
  } finally {
    await host.stop();
  }
}
