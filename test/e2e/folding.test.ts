import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  cacheBreaks,
  call,
  DEEPSEEK,
  LINES,
  SONNET,
  useHost,
  writeFiles,
  type Session,
} from "./support/index.ts";
import { RULE, writeModules } from "./support/workload.ts";

const limit = { context: 60_000, output: 8_000 };
const SILENT = "claude-silent";
const models = { [SONNET]: { limit }, [DEEPSEEK]: { limit }, [SILENT]: { limit, hidesUsage: true } };

async function expectMemory(session: Session, options = {}) {
  await session.prompt(
    "What was the third checksum?",
    [call("recall", { pattern: "checksum 23\\d{3}\\b" })],
    options,
  );
  expect(session.lastRequest.texts("user").join()).toContain(RULE);
  expect(session.lastRequest.results.at(-1)).toContain("checksum 23757");
}

describe.each(LINES)("a history of many windows on OpenCode %i", (line) => {
  const host = useHost(line, { models });
  let session: Session;

  test("never compacts, keeps the first prompt, and can be searched", { timeout: 240_000 }, async () => {
    session = await host.session();
    await writeModules(session, 30);
    await expectMemory(session);
    expect(session.lastRequest.text).toContain("[dcp folded");
    expect(session.compactions).toEqual([]);
  });

  test("stays folded through a restart, a fork, an undo and a lost ledger", async () => {
    const before = session.lastRequest;
    await host.restart();
    await expectMemory(session);
    expect(cacheBreaks([before, session.lastRequest])).toEqual([]);

    const fork = await session.fork();
    await expectMemory(fork);
    await fork.revert("Write module 20.");
    await expectMemory(fork);
    expect(fork.lastRequest.text).not.toContain("module25");

    await host.server.stop("SIGTERM");
    rmSync(join(host.env.XDG_DATA_HOME, "dcp-kernel"), { recursive: true });
    await host.restart();
    await expectMemory(session);
    expect([...session.compactions, ...fork.compactions]).toEqual([]);
  });

  test("fits in manual mode, and with folding off", async () => {
    const fork = await session.fork();
    await fork.command("/dcp manual on");
    await expectMemory(fork);
    const configFolder = join(host.env.XDG_CONFIG_HOME, "opencode");
    writeFiles(configFolder, { "dcp.jsonc": { strategies: { fold: { enabled: false } } } });
    await fork.command("/dcp manual off");
    await expectMemory(fork);
    rmSync(join(configFolder, "dcp.jsonc"));
    expect(fork.compactions).toEqual([]);
  });

  // OpenCode 2 counts the stored history here, and compacts.
  test.each([DEEPSEEK, SILENT])("keeps its memory after a switch to %s", async (model) => {
    const fork = await session.fork();
    await expectMemory(fork, { model });
    await expectMemory(fork);
    if (line === 1) expect(fork.compactions).toEqual([]);
  });

  test("has room to answer after a switch of provider with compaction off", async () => {
    const own = await host.session({ config: { compaction: { auto: false } } });
    await writeModules(own, 7);
    const [first] = await own.prompt("Go on", [], { model: DEEPSEEK });
    expect(first.body.max_tokens ?? first.body.max_completion_tokens).toBe(limit.output);
  });

  test("goes to the summariser folded, and outlives the summary", async () => {
    await session.compact();
    expect(session.compactions).toHaveLength(1);
    expect(session.compactions[0].text).toContain("[dcp folded");
    await expectMemory(session);
  });
});
