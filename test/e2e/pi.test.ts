import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { snapshotSources } from "./support/files.ts";
import { setUpPi, type Pi } from "./support/host/pi.ts";
import {
  BOUND_OPUS,
  cacheBreaks,
  call,
  edit,
  read,
  scratchFolder,
  shell,
  SONNET,
  sourceFile,
  think,
  write,
  writeFiles,
} from "./support/index.ts";
import { RULE, writeModules } from "./support/workload.ts";

// One copy for all tests, which is compiled only once.
const plugin = scratchFolder();
snapshotSources(plugin);
afterAll(() => rmSync(plugin, { recursive: true }));

/** A busy machine must not decide a test. */
const PATIENT = { workers: { deadlineMs: 50_000, strategyTimeoutMs: 20_000 } };
const user = { "dcp.jsonc": PATIENT };
const SMALL_WINDOW = { [SONNET]: { limit: { context: 60_000, output: 8000 } } };

const words = (tokens: number) => "the ".repeat(tokens);
const compactionsOf = ({ events }: Pi) => events.filter(({ type }) => type === "compaction_end");
const sessionsOf = ({ home }: Pi) => readdirSync(join(home, ".local/share/dcp-kernel/sessions"));

test("installed with one command, it prunes, and gives each branch its own edits, also after a restart", async () => {
  const lines = sourceFile("a", 120).split("\n");
  const files = { "a.ts": lines.join("\n"), "b.ts": sourceFile("b", 400), "c.ts": sourceFile("c", 400) };
  const withoutFolds = { "dcp.jsonc": { ...PATIENT, strategies: { fold: { enabled: false } } } };
  const pi = await setUpPi({ plugin: false, user: withoutFolds, files, model: BOUND_OPUS });
  await pi.run("install", plugin);
  await pi.launch();

  await pi.prompt("Look around", [
    [think("Start small."), read("a.ts", { offset: 11, limit: 80 }), read("b.ts"), read("c.ts")],
    [think("Now all of it."), read("a.ts"), shell("echo broken; exit 3")],
    ({ results }) =>
      edit(
        "a.ts",
        lines[0],
        results[3].split("\n").find((line) => line.startsWith("[dcp"))!,
      ),
  ]);
  const { system, tools, calls, results } = pi.lastRequest;
  expect([system, tools]).toEqual([
    expect.stringContaining("context pruner"),
    expect.arrayContaining(["recall"]),
  ]);
  expect(results[3].split("\n").slice(9, 12)).toEqual([
    lines[9],
    expect.stringMatching(/^\[dcp 80 lines .*aValue11 .*aValue90 .*see #1/),
    lines[90],
  ]);
  expect(calls[4]).toMatchObject({ isError: true, result: "broken\n\n\nCommand exited with code 3" });
  expect(calls[5]).toMatchObject({ isError: true, result: expect.stringContaining("marker") });
  expect(readFileSync(join(pi.directory, "a.ts"), "utf8")).toBe(files["a.ts"]);
  expect(cacheBreaks(pi.requests)).toEqual([]);
  const root = await pi.leaf();

  async function branchWithout(id: string) {
    await pi.command(`/goto ${root}`);
    await pi.prompt("/dcp compress", [[think("It can go."), call("discard", { ids: [id] })]]);
    await pi.prompt("Recall", [
      [think("A detail."), call("recall", { id, lines: "7" })],
      [think("Found."), "Done."],
    ]);
    return { request: pi.lastRequest, leaf: await pi.leaf() };
  }
  const branches = [await branchWithout("2"), await branchWithout("3")];
  expect(
    branches.map(({ request }) => request.results.slice(1, 3).map((text) => text.includes(" removed ("))),
  ).toEqual([
    [true, false],
    [false, true],
  ]);
  expect(branches[1].request.results.at(-1)).toContain("cValue7 ");
  for (const { request, leaf } of branches) {
    await pi.command(`/goto ${leaf}`);
    expect((await pi.prompt("Go on"))[0].startsWith(request)).toBe(true);
    if (leaf === branches[0].leaf) await pi.restart();
  }
  expect(await pi.command("/dcp list")).toMatch(/#3 .*c\.ts/);
  expect(pi.status).toMatch(/^DCP saved .* · cache warm/);

  const parent = pi.lastRequest;
  await pi.send({ type: "clone" });
  expect((await pi.prompt("And here"))[0].startsWith(parent)).toBe(true);
  await pi.quit();
});

test("a session of several windows never compacts, and keeps the user's words when it is made to", async () => {
  const pi = await setUpPi({ plugin, user, models: SMALL_WINDOW });
  await pi.launch();
  await pi.prompt("Hello");
  const root = await pi.leaf();
  await writeModules(pi, 14);
  await pi.prompt("What was the third checksum?", [call("recall", { pattern: "checksum 23\\d+" })]);
  expect(compactionsOf(pi)).toEqual([]);
  expect(pi.lastRequest.text).toContain("[dcp folded");
  expect(pi.lastRequest.results.at(-1)).toContain("checksum 23757");
  expect(pi.lastRequest.texts("user")[1]).toContain(RULE);

  const [folded, leaf] = [pi.lastRequest, await pi.leaf()];
  await pi.command(`/goto ${root}`);
  expect((await pi.prompt("Something else"))[0].texts("user")).toEqual(["Hello", "Something else"]);
  await pi.command(`/goto ${leaf}`);
  expect((await pi.prompt("Back"))[0].startsWith(folded)).toBe(true);

  await pi.send({ type: "compact" });
  expect(pi.compactions[0].text).toContain("[dcp folded");
  await pi.prompt("And the fourth?", [call("recall", { pattern: "checksum 31\\d+" })]);
  expect(pi.lastRequest.texts("user").slice(0, 2)).toEqual([
    expect.stringContaining("Scripted summary"),
    expect.stringContaining(RULE),
  ]);
  expect(pi.lastRequest.results.at(-1)).toContain("checksum 31676");
});

test("a step that crosses pi's threshold costs neither a compaction nor the answer's allowance", async () => {
  const files = Object.fromEntries([..."abcdef"].map((name) => [`${name}.ts`, sourceFile(name, 220)]));
  const pi = await setUpPi({ plugin, user, files, models: SMALL_WINDOW });
  await pi.launch();
  await pi.prompt(
    "Read",
    Object.keys(files).map((name) => read(name)),
  );
  await pi.prompt("Write", [({ tokens }) => write("large.txt", words(53_000 - tokens))]);
  expect(compactionsOf(pi)).toMatchObject([{ reason: "threshold", aborted: true }]);
  expect(pi.lastRequest.body.max_tokens).toBe(8000);

  // Where pruning cannot make the room, pi has its way.
  await pi.prompt(words(43_000));
  expect(compactionsOf(pi).slice(1)).toMatchObject([{ reason: "threshold", aborted: false }]);
});

test("without a terminal, a project's strategy runs only once the user trusts the project", async () => {
  const strategy = `import { writeFileSync } from "node:fs";
    writeFileSync(new URL("../../ran", import.meta.url), "");
    export default { apiVersion: 1, name: "own", description: "Idle.", optionsSchema: { type: "object" }, propose: () => [] };`;
  const pi = await setUpPi({ plugin, user, files: { ".pi/dcp-strategies/own.mjs": strategy } });
  const hasRun = () => existsSync(join(pi.directory, "ran"));

  expect(await pi.run("--no-session", "-p", "Hello")).toContain("Done.");
  expect([hasRun(), pi.lastRequest.tools.includes("recall"), sessionsOf(pi)]).toEqual([false, true, []]);

  writeFiles(pi.home, { ".pi/agent/trust.json": { [pi.home]: true } });
  expect(await pi.run("-p", "Hello", "/dcp")).toMatch(
    /^Pruning is active\.\nCache .*\nStrategies: [^/]*\bown\b/,
  );
  expect([hasRun(), sessionsOf(pi).length]).toEqual([true, 1]);
});

test("a checkout without its dependencies says so, and pi goes on", async () => {
  const pi = await setUpPi();
  rmSync(join(pi.home, "dcp-kernel/node_modules"));
  expect(await pi.run("-p", "Hello")).toMatch(/dcp-kernel is off\. Run "npm install[^]*Done\./);
});
