import { execFile } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterEach, describe, expect, test, vi } from "vitest";
import { MAX_CALL_CHARACTERS, OPEN_SESSIONS } from "../../kernel/memory-limits.ts";
import { createLog } from "../../kernel/log.ts";
import { Pool } from "../../kernel/workers/pool.ts";
import type { Mirror } from "../../kernel/workers/thread/mirror.ts";
import { Mirrors } from "../../kernel/workers/thread/mirrors.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import {
  App,
  Chat,
  DEDUPLICATION,
  expectPrefix,
  fixture,
  isPointer,
  isRemoved,
  read,
  run,
  scratch,
  startChat,
  text,
} from "./chat.ts";

afterEach(() => vi.restoreAllMocks());

describe("the pool", () => {
  test("is sent each text once to count, and once for the strategies", async () => {
    const tasks = vi.spyOn(Pool.prototype, "run");
    const chat = await startChat();
    for (const name of ["a.ts", "b.ts", "c.ts"]) await chat.step(read(name));
    await chat.resume();
    const carrying = tasks.mock.calls.filter((task) => JSON.stringify(task).includes("const ats_7 "));
    expect(carrying.map(([name]) => name)).toEqual(["count", "propose"]);
  });

  test("replaces a worker that dies, within the same request and without counting again", async () => {
    const trigger = join(scratch(), "exit");
    const chat = await startChat({ strategies: [fixture("exit-once"), DEDUPLICATION] });
    const bystander = new Chat(chat.app);
    await bystander.say();
    await bystander.step(read("b.ts"));
    const before = await chat.step(read("a.ts"), run("true", { exitIf: trigger }, ""));

    writeFileSync(trigger, "");
    const tasks = vi.spyOn(Pool.prototype, "run");
    const after = await chat.step(read("a.ts"));
    expectPrefix(after, before);
    expect(after.results[2]).toSatisfy(isPointer);
    expect(tasks.mock.calls.map(([name, { append }]: any) => [name, append?.length])).toEqual([
      ["count", undefined],
      ["propose", 1],
      ["propose", 3],
    ]);
    expect((await bystander.step(read("b.ts"))).results[1]).toSatisfy(isPointer);
    expect(chat.app.problems).toEqual([expect.stringContaining("exitOnce")]);
  });

  test("serves a session again that has dropped out of memory", async () => {
    const chat = await startChat();
    const before = await chat.step(read("a.ts"));
    for (let other = 0; other <= OPEN_SESSIONS.max; other++) await new Chat(chat.app).say();
    const after = await chat.step(read("a.ts"));
    expectPrefix(after, before);
    expect(after.results[1]).toSatisfy(isPointer);
  });

  test("shows a strategy all of a large prune once", async () => {
    const chat = await startChat();
    const jobs = (marks = {}) =>
      Array.from({ length: 700 }, (_, n) => run(`job${n}`, marks, text(`job${n}`, 10)));
    await chat.step(...jobs({ remove: true }));
    expect((await chat.resume()).results.every(isRemoved)).toBe(true);

    const tasks = vi.spyOn(Pool.prototype, "run");
    await chat.say();
    await chat.say();
    const pieces = tasks.mock.calls.flatMap(([name, input]: any) =>
      name === "propose" ? input.shown.length : [],
    );
    expect(pieces).toEqual([700, 0]);
  });

  test("never keeps the process alive", async () => {
    const script = fileURLToPath(fixture("never-dispose"));
    const { stdout } = await promisify(execFile)(process.execPath, [script, scratch()]);
    expect(stdout).toBe("1 rewrite\n");
  });
});

test("a worker lets go of the oldest large sessions, but not while they are in use", () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  const mirrors = new Mirrors();
  const keep = (id: string) => mirrors.keep(id, { characters: 3_000_000 } as Mirror);
  const held = () => ["a", "b", "c"].filter((id) => mirrors.get(id));
  keep("a");
  keep("b");
  expect(held()).toEqual(["a", "b"]);

  now.mockReturnValue(60_000);
  mirrors.get("a");
  keep("c");
  expect(held()).toEqual(["a", "c"]);
});

test("after a missed deadline the request goes out as it stands, and what was sent stays so", async () => {
  const strategies = [fixture("slow"), DEDUPLICATION];
  const chat = await startChat({ strategies });
  await chat.step(read("a.ts"));
  const before = await chat.step(read("a.ts"), read("b.ts"));

  await chat.app.restart({ config: { workers: { deadlineMs: 100, strategyTimeoutMs: 20_000 } } });
  const late = await chat.step(read("b.ts"), run("sleep", { sleepMs: 1000 }, ""));
  expectPrefix(late, before);
  expect(late.results[3]).toBe(read("b.ts").result);
  await chat.step(run("sleep", { sleepMs: 1000 }, ""));
  expect(chat.app.problems).toEqual([expect.stringContaining("more than 100 ms")]);

  await chat.app.restart({ config: {} });
  expect((await chat.step(run("true"))).results[3]).toBe(read("b.ts").result);
});

describe("hostile sizes", () => {
  const junk = Array.from({ length: 300_000 }, (_, n) => String.fromCharCode((n * 7919) % 0xffff)).join("");

  test.each([
    ["one huge line", "word ".repeat(200_000)],
    ["one repeated character", "a".repeat(1_000_000)],
    ["nothing but line feeds", "\n".repeat(500_000)],
    ["nothing but carriage returns", "1%\r".repeat(200_000)],
    ["binary junk", junk],
    ["special tokens", "<|endoftext|>".repeat(1000)],
  ])("%s is handled like any result", async (_, output) => {
    const chat = await startChat({ strategies: BUILT_IN_STRATEGIES });
    chat.model = { ...chat.model, inputLimit: undefined };
    await chat.step(run("cat blob", {}, output));
    expect((await chat.step(run("cat blob", {}, output))).results[1]).toSatisfy(isPointer);
    await chat.step(run("generate", {}, output));
    await chat.resume();
    expect(chat.app.problems).toEqual([]);
  });

  test("a result past the limit goes out whole, and the rest is still pruned", async () => {
    const huge = run("dump", { remove: true }, "x".repeat(MAX_CALL_CHARACTERS + 1));
    const chat = await startChat();
    await chat.step(huge, read("a.ts"));
    await chat.step(read("a.ts"));
    const { results } = await chat.resume();
    expect([results[0] === huge.result, isPointer(results[2])]).toEqual([true, true]);
  });
});

describe("the log", () => {
  test("has each decision and its reason with debug, and no tool output or argument", async () => {
    const app = new App({ config: { debug: true } });
    const chat = new Chat(app);
    await chat.say();
    await chat.step(run("curl -H 'key: sk-secret'", { remove: true }));
    await chat.resume();
    await new Chat(app, undefined, { isSubAgent: true }).say();

    const log = readFileSync(join(app.dataDirectory, "dcp.log"), "utf8");
    const lines = log
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({ msg: "pruned", handle: 1, by: "removeMarked", reason: "marked" }),
    );
    expect(lines).toContainEqual(expect.objectContaining({ isSubAgent: true }));
    expect(log).not.toMatch(/secret|compute/);
  });

  test("is bounded", () => {
    const file = join(scratch(), "dcp.log");
    const log = createLog(file);
    for (let line = 0; line < 200; line++) log.warn({}, "x".repeat(100_000));
    expect(statSync(file).size + statSync(`${file}.1`).size).toBeLessThanOrEqual(10_000_000);
  });

  test("takes only an error's stack, since its properties may hold a key", () => {
    const file = join(scratch(), "dcp.log");
    createLog(file).warn({ err: Object.assign(new Error("refused"), { apiKey: "sk-1" }) }, "failed");
    expect(JSON.parse(readFileSync(file, "utf8")).err).toMatch(/^Error: refused\n(?![^]*sk-1)/);
  });
});
