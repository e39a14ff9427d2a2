import { expect, test } from "vitest";
import { LINES, SONNET, startHost } from "./support/index.ts";
import { catalog } from "./support/model/catalog.ts";
import { taskFiles, tasks } from "./support/workload.ts";

const TASKS = 24;
const { cost } = catalog()[SONNET];

test.each(LINES)("on OpenCode %i a busy session gets cheaper by what /dcp stats says", async (line) => {
  const host = await startHost(line);
  async function billed(dcp: object) {
    const session = await host.session({ dcp, files: taskFiles(TASKS) });
    const requests = await session.prompt("Do every task", tasks(TASKS));
    const kinds = ["input", "cacheRead", "cacheWrite"] as const;
    const items = requests.flatMap(({ usage }) => kinds.map((kind) => (usage[kind] * cost[kind]) / 1e6));
    return { session, dollars: items.reduce((sum, item) => sum + item) };
  }

  const unpruned = await billed({ enabled: false });
  const pruned = await billed({});

  const saved = unpruned.dollars - pruned.dollars;
  expect(saved / unpruned.dollars).toBeGreaterThan(0.05);
  const [, reported] = /Money saved +\$([\d.]+)/.exec(await pruned.session.command("/dcp stats"))!;
  expect(Number(reported)).toBeCloseTo(saved, 1);
});
