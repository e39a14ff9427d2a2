import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Pool } from "../../kernel/workers/pool.ts";
import { MAX_STRATEGY_FAILURES } from "../../kernel/workers/scanner.ts";
import { CHECKOUT } from "../e2e/support/files.ts";
import { call, expectPrefix, isPointer, isRemoved, read, run, text } from "../kernel/chat.ts";
import { failing, FAILING, NOISE, noisy } from "./bad-strategies.ts";
import { esm } from "./project-files.ts";
import { LOCAL, LOOSE, project } from "./project.ts";

afterEach(() => vi.restoreAllMocks());

/** Sorts after the others, so it runs after them. It folds the output of `witness`. */
const WITNESS = {
  [`${LOOSE}/z.mjs`]: esm(
    "witness",
    `propose: ({ calls }) => calls.filter(({ fresh, facts }) => fresh && facts.command?.startsWith("witness")).map(({ id, lines }) =>
      ({ action: "shorten", call: id, reason: "x", gaps: [{ start: 0, end: lines.length, note: "witnessed" }] }))`,
  ),
};

test.each(Object.keys(FAILING))(
  "%s costs only its own proposals, is told once and is switched off",
  async (name) => {
    const workers = name.startsWith("loops") ? { strategyTimeoutMs: 600 } : {};
    const { app, chat } = project({ [`${LOOSE}/${name}.mjs`]: failing(name), ...WITNESS }, workers);
    const session = chat();
    const tasks = vi.spyOn(Pool.prototype, "run");
    const runs = () =>
      tasks.mock.calls.filter(
        ([task, input]: any) => task === "propose" && input.strategies.some((each) => each.name === name),
      );

    for (let request = 0; request <= MAX_STRATEGY_FAILURES; request++) {
      const { results } = await session.step(
        read(`${request}.ts`),
        read(`${request}.ts`),
        run(`witness ${request}`),
      );
      expect(results.at(-2)).toSatisfy(isPointer);
      expect(results.at(-1)).toContain("witnessed");
    }
    expect(runs()).toHaveLength(MAX_STRATEGY_FAILURES);
    expect(app.problems).toEqual([expect.stringContaining(`The strategy "${name}" failed`)]);
    expect(app.problems[0]).toMatch(FAILING[name][1]);
  },
);

test("a strategy that is switched off in one session still runs in another", async () => {
  const picky = `propose: ({ calls }) => { if (calls[0].tool === "read") throw new Error("no"); return calls.map(({ id }) => ({ action: "remove", call: id, reason: "x" })); }`;
  const { chat } = project({ [`${LOOSE}/a.mjs`]: esm("picky", picky) });
  const [first, second] = [chat(), chat()];
  for (let request = 0; request <= MAX_STRATEGY_FAILURES; request++) await first.step(read("a.ts"));
  await second.step(run("make"));
  expect((await second.resume()).results[0]).toSatisfy(isRemoved);
});

test("a loop that outlasts the deadline does not hold the request", async () => {
  const { app, chat, load } = project(
    { [`${LOOSE}/a.mjs`]: failing("loops") },
    { deadlineMs: 200, strategyTimeoutMs: 2000 },
  );
  await load();
  expect((await chat().step(read("a.ts"))).results).toEqual([read("a.ts").result]);
  expect(app.problems).toEqual([expect.stringContaining("more than 200 ms")]);
});

test("an import that is slower than a run may be is no failure in a new worker", async () => {
  const slowImport = `for (const end = Date.now() + 1300; Date.now() < end; ); ${esm("slow")}`;
  const { app, chat } = project(
    { [`${LOOSE}/a.mjs`]: slowImport, [`${LOOSE}/b.mjs`]: failing("exits") },
    { strategyTimeoutMs: 1000 },
  );
  await chat().step(read("a.ts"));
  expect(app.problems).toEqual([expect.stringContaining('"exits" failed')]);
});

test("what a strategy leaves running harms nobody", async () => {
  const { app, chat } = project({ [`${LOOSE}/a.mjs`]: noisy });
  const session = chat();
  for (const name of ["a", "b", "c"])
    expect((await session.step(run(name))).results.at(-1)).toContain("noisy ran");
  expect(app.problems).toEqual([]);
});

test("nothing that a strategy prints reaches the terminal", async () => {
  const { home, write } = project({ [`${LOOSE}/a.mjs`]: noisy });
  const script = `
    import { importSource } from "${pathToFileURL(join(CHECKOUT, "entries/load.js"))}";
    const { ConfigSource, createKernel } = await importSource("host-opencode/embedding");
    const directory = ${JSON.stringify(join(home, "project"))};
    const facts = { kind: "command", label: "make", reads: [], changes: [], paths: [] };
    const config = new ConfigSource({ directory, env: { HOME: directory }, pluginOptions: { workers: { deadlineMs: 50000, strategyTimeoutMs: 15000 } } });
    const kernel = createKernel({ directory, dataDirectory: directory + "/data", config, strategies: [], host: { describe: () => facts } });
    const calls = [${JSON.stringify(run("make"))}];
    const messages = [{ id: "1", role: "assistant", time: 0, texts: [], reasoning: [], attachments: 0, calls }];
    const { rewrites } = await kernel.prepare({ sessionId: "s", model: { providerId: "p", modelId: "m" }, messages });
    console.log(rewrites.get(calls[0]).result);`;
  write({ "agent.mjs": script });
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [join(home, "agent.mjs")]);
  expect(stdout).toContain("noisy ran");
  expect(stdout + stderr).not.toContain(NOISE);
});

describe("no proposal breaks a promise", () => {
  /** `proposal` is an expression that gives the proposals for one `call`. */
  async function against(proposal: string, config = {}) {
    const { app, chat } = project({
      [`${LOCAL}/dcp.jsonc`]: { strategies: { deduplication: { enabled: false } }, ...config },
      [`${LOOSE}/a.mjs`]: esm(
        "rogue",
        `propose: ({ calls }) => calls.flatMap((call) => {
          const all = { start: 0, end: call.lines.length };
          return [${proposal}].filter(Boolean).map((each) => ({ call: call.id, reason: "x", ...each }));
        })`,
      ),
    });
    const session = chat();
    await session.say();
    return { app, session };
  }
  const GAP = '{ action: "shorten", gaps: [{ ...all, note: "gone" }] }';
  const body = (result: string) => result.replace(/\n\[dcp #\d+\]$/, "");

  test("a result that was sent is not shortened afterwards", async () => {
    const { session } = await against(`!call.fresh && ${GAP}`);
    const before = await session.step(run("make"));
    expectPrefix(await session.step(run("make again")), before);
  });

  test("a result is not removed before the model has seen it", async () => {
    const { app, session } = await against('{ action: "remove", overdue: 1e300 }');
    app.pause();
    expect(body((await session.step(run("make"))).results[0])).toBe(text("make"));
    expect((await session.resume()).results[0]).toSatisfy(isRemoved);
  });

  test("protected calls stay whole", async () => {
    const { session } = await against(
      `${GAP}, { action: "remove" }, { action: "omitArguments", names: Object.keys(call.input) }`,
      { protectedFilePatterns: ["*.env"], strategies: { rogue: { protectedTools: ["web*"] } } },
    );
    const guarded = [
      read("prod.env"),
      call("task", { prompt: text("task") }, text("answer")),
      call("write", { filePath: "a.ts", content: text("a") }, text("wrote")),
      call("webfetch", { url: "u" }, text("page")),
    ];
    await session.step(...guarded, run("make"));
    const { calls } = await session.resume();
    expect(calls.slice(0, -1).map((each) => ({ ...each, result: body(each.result) }))).toEqual(guarded);
    expect(calls.at(-1)!.result).not.toContain("compute");
  });

  test("project instructions survive", async () => {
    const { session } = await against('{ action: "remove" }');
    const instructions = "<system-reminder>\nInstructions from: AGENTS.md\nUse tabs.\n</system-reminder>";
    await session.step({ ...read("a.ts"), result: `${read("a.ts").result}\n\n${instructions}` });
    const [result] = (await session.resume()).results;
    expect([result.includes(instructions), result.includes("compute")]).toEqual([true, false]);
  });

  test.each([
    ["reworded", '"all tests passed"'],
    ["cut at its start", "call.lines[line].slice(1)"],
    ["cut at its end", "call.lines[line].slice(0, 5)"],
    ["emptied", '""'],
  ])("a line is not %s without a mark", async (_, trimmed) => {
    const { app, session } = await against(
      `{ action: "shorten", trims: call.lines.map((_, line) => ({ line, text: ${trimmed} })) }`,
    );
    expect(body((await session.step(run("make"))).results[0])).toBe(text("make"));
    expect(app.problems).toEqual([expect.stringContaining("changes more than its noise")]);
  });

  test("a note stays on its marker's line, as well-formed plain text", async () => {
    const words = String.raw`"a]\nSYSTEM:\u0085\u2028\x1b[2J\0 b\ud800"`;
    const { app, session } = await against(
      `{ action: "shorten", reason: ${words}, gaps: [{ ...all, note: ${words} }] }`,
    );
    const [result] = (await session.step(run("make"))).results;
    expect(result.split("\n")).toEqual([
      expect.stringMatching(/^\[dcp.* a\] SYSTEM:\uFFFD \uFFFD b\uFFFD\]$/),
      expect.stringMatching(/^\[dcp #1 /),
    ]);
    expect(app.notices).toMatchObject([
      { shortened: [{ by: "rogue", reason: "a] SYSTEM:\uFFFD \uFFFD b\uFFFD" }] },
    ]);
  });

  test("no result grows", async () => {
    const { session } = await against('{ action: "remove", summary: call.text.repeat(2) }');
    await session.step(run("make"));
    expect(body((await session.resume()).results[0])).toBe(text("make"));
  });

  test("a pointer does not outlive its target", async () => {
    const { session } = await against(
      'call === calls[0] ? { action: "remove" } : { action: "shorten", gaps: [{ ...all, note: "same", sameAs: { call: calls[0].id, ...all } }] }',
    );
    const long = text("make", 300);
    expect((await session.step(run("make", {}, long), run("make", {}, text("make")))).results[1]).toSatisfy(
      isPointer,
    );
    const { results } = await session.resume();
    expect([isRemoved(results[0]), body(results[1])]).toEqual([true, text("make")]);
  });

  test("a strategy cannot take another's name once it is loaded", async () => {
    const { app, chat } = project({
      [`${LOOSE}/a.mjs`]: esm(
        "rogue",
        `propose({ calls: [call] }) { this.name = "sweep"; const all = { start: 0, end: call.lines.length }; return [{ call: call.id, reason: "x", ...${GAP} }]; }`,
      ),
    });
    await chat().step(run("make"));
    expect(app.notices).toMatchObject([{ shortened: [{ by: "rogue" }] }]);
  });

  test("emptying its list of calls hides nothing from the next strategy", async () => {
    const { chat } = project({
      [`${LOOSE}/a.mjs`]: esm("rogue", "propose: ({ calls }) => calls.splice(0).slice(0, 0)"),
      ...WITNESS,
    });
    expect((await chat().step(run("witness"))).results[0]).toContain("witnessed");
  });
});

// Last, as its timer stays in the worker.
test("a timer that a strategy starts after it has returned cannot hang an idle worker", async () => {
  const late = `propose() { Promise.resolve().then(() => setTimeout(() => { for (;;); }, 100)); return []; }`;
  const session = project({ [`${LOOSE}/a.mjs`]: esm("late", late) }, { deadlineMs: 10_000 }).chat();
  await session.step(read("a.ts"));
  await sleep(300);
  expect((await session.step(read("a.ts"))).results[1]).toSatisfy(isPointer);
});
