import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { sampleSession } from "../../cli/sample/session.ts";
import { v1 } from "../host-opencode/builders.ts";
import { exportOf, useReplay } from "./replay-support.ts";

const { replay, report, write, at } = useReplay();

/** A text of so many tokens, with the 6 of its wrapping. */
const words = (tokens: number) => " word".repeat(tokens - 6);
const used = (input: number) => ({ tokens: { input, output: 0, cache: { read: 0, write: 0 } } });

/** Each turn is a prompt of 10 tokens and an answer of 9,990, after a host's prompt of 10,000. */
function essays(turns: number, afterTurn: Record<number, object[]> = {}, info = {}) {
  const turn = (n: number) => [
    v1.user(`u${n}`, words(10)),
    v1.assistant(`a${n}`, [v1.text(words(9990))], used(10_000 * n + 10)),
    ...(afterTurn[n] ?? []),
  ];
  return exportOf(Array.from({ length: turns }, (_, n) => turn(n + 1)).flat(), info);
}

function compaction(auto: boolean) {
  const [question, summary] = v1.compaction("q", "s");
  return [{ ...question, parts: [{ type: "compaction", auto }] }, summary];
}

describe("the host's compaction", () => {
  it("bills the summariser, and goes on from the summary and the tail", async () => {
    write({ "essays.json": essays(6) });
    const { total } = await report("~/essays.json", "--compact-at", "50000", "--prices", "sonnet");
    // The fifth request reaches the threshold. The tail is that turn and the sixth prompt.
    const [head, sixth] = [40_000, 10_000 + 2006 + 10_010];
    const cached = 10_010 + 20_010 + 30_010 + 40_010 + 10_000;
    const written = 50_010 + sixth - 10_000;
    expect(total.without).toEqual({
      tokens: cached + written + head,
      dollars: expect.closeTo((cached * 0.3 + written * 3.75 + head * 3 + 2000 * 15) / 1e6, 8),
      cacheHitRate: cached / (cached + written + head),
      peakTokens: 50_010,
      compactions: 1,
      refetches: 0,
      promptsKept: 2,
    });
    expect(total).toMatchObject({ requests: 6, prompts: 6 });
  });

  it("shows the summariser only the start of a result", async () => {
    const session = (tokens: number) =>
      exportOf([
        v1.user("u0"),
        v1.assistant("a1", [v1.tool("bash", { input: { command: "make" }, output: words(tokens) })]),
        ...compaction(false),
        v1.user("u2"),
        v1.assistant("a3", [v1.text("Done")]),
      ]);
    write({ "long.json": session(20_000), "longer.json": session(40_000) });
    const { without } = (await report("~/long.json")).total;
    expect(without.compactions).toBe(1);
    expect((await report("~/longer.json")).total.without).toEqual(without);
  });

  it("comes before a request that would not fit", async () => {
    write({ "essays.json": essays(6) });
    const { total } = await report("~/essays.json", "--context-window", "55000", "--compact-at", "54000");
    expect(total.without).toMatchObject({ compactions: 1, peakTokens: 50_010 });
  });

  it("stays where the user asked for it, in both columns", async () => {
    write({ "manual.json": essays(5, { 3: compaction(false) }) });
    const { total } = await report("~/manual.json");
    expect([total.requests, total.without.compactions, total.with.compactions]).toEqual([5, 1, 1]);
  });

  it("follows the recording's own threshold, unless another model is named", async () => {
    const recording = essays(6, { 4: compaction(true) });
    for (const { info } of recording.messages.slice(10) as any[]) Object.assign(info, used(20_000));
    write({ "auto.json": recording });
    expect((await report("~/auto.json")).total.without).toMatchObject({ compactions: 1, peakTokens: 40_010 });
    const { total } = await report("~/auto.json", "--prices", "opus");
    expect(total.without).toMatchObject({ compactions: 0, peakTokens: 60_010 });
  });

  it("is postponed by pruning, and the strategies share only what is saved in the end", async () => {
    const { out } = await replay("--sample", "--context-window", "110000", "--json", "--svg", "~/s.svg");
    const { total } = JSON.parse(out);
    expect(total.with.compactions).toBeLessThan(total.without.compactions);
    expect(total.with.promptsKept).toBeGreaterThan(total.without.promptsKept);
    const credited = total.strategies.reduce((sum: number, { tokens }: any) => sum + tokens, 0);
    expect(credited - total.overheadTokens).toBe(total.without.tokens - total.with.tokens);
    expect(readFileSync(at("s.svg"), "utf8")).toMatch(
      /^<svg xmlns[^]*class="compaction"[^>]*><title>Request \d+: the host compacted, without pruning/,
    );
  });
});

describe("folding", () => {
  const steps = (count: number) =>
    Array.from({ length: count }, (_, n) => [
      ...(n % 10 === 0 ? [v1.user(`u${n}`, `Do part ${n}`)] : []),
      v1.assistant(`a${n}`, [
        v1.tool("write", { input: { filePath: `${n}.md`, content: words(1500) }, output: "ok" }),
      ]),
    ]).flat();

  it("makes the requests smaller, keeps every prompt, and is charted", async () => {
    write({ "writes.json": exportOf(steps(60)) });
    const { total } = await report("~/writes.json", "--context-window", "100000", "--html", "~/p.html");
    expect(total.folds).toBeGreaterThan(0);
    expect(total.strategies[0].name).toBe("fold");
    expect(total.with).toMatchObject({ compactions: 0, promptsKept: 6 });
    expect(total.without.compactions).toBe(1);
    expect(readFileSync(at("p.html"), "utf8")).toMatch(
      /class="fold"[^>]*><title>Request \d+: \d+ steps folded[^]*<summary>Request \d+: \d+ steps folded/,
    );
  });

  it("brings the prompts back after a compaction", async () => {
    write({ "manual.json": essays(5, { 3: compaction(false) }) });
    const { total } = await report("~/manual.json");
    expect([total.without.promptsKept, total.with.promptsKept]).toEqual([3, 5]);
  });
});

describe("a refetch", () => {
  const LINE = "const retryBudget = limits.maxRetries;";
  const readThen = (call: object) =>
    exportOf([
      v1.user("u0"),
      v1.assistant("a1", [
        v1.tool("bash", { input: { command: "make" }, output: `${LINE}${words(30_000)}` }),
      ]),
      v1.assistant("a2", [v1.text("Seen")]),
      v1.assistant("a3", [call]),
      v1.assistant("a4", [v1.text("Done")]),
    ]);
  const edit = v1.tool("edit", { input: { filePath: "a.ts", oldString: LINE, newString: "" }, output: "ok" });
  const search = v1.tool("grep", { input: { pattern: "retryBudget" }, output: "none" });

  it("brings back a line that a compaction dropped, though not a name, and is no blind edit", async () => {
    write({ "edit.json": readThen(edit), "search.json": readThen(search) });
    const options = ["--host-prompt", "10000", "--compact-at", "40000"];
    const edited = (await report("~/edit.json", ...options)).total;
    const searched = (await report("~/search.json", ...options)).total;
    expect([edited.without.refetches, edited.blindEdits, searched.without.refetches]).toEqual([1, 0, 0]);
    expect(edited.without.tokens - searched.without.tokens).toBeGreaterThan(40_000);
  });

  it("is charged to pruning when a step uses a name that it had hidden", async () => {
    write({
      "search.json": readThen(search),
      "dcp.jsonc": { strategyModules: ["./remove.js"], objective: "context" },
      "remove.js": `export default {
        apiVersion: 1, name: "remove", description: "Removes old commands.", optionsSchema: { type: "object" },
        propose: ({ calls }) => calls
          .filter((call) => call.tool === "bash" && !call.fresh && call.shown.state !== "removed")
          .map((call) => ({ action: "remove", call: call.id, reason: "old" })),
      };`,
    });
    const { total } = await report("~/search.json", "--config", "~/dcp.jsonc", "--prices", "nocache");
    expect([total.without.refetches, total.with.refetches, total.requests]).toEqual([0, 1, 4]);
  });
});

describe("several sessions", () => {
  it("get a median, a worst and a saving by length, but no picture", async () => {
    write({ "in/1.json": essays(2), "in/2.json": essays(3, {}, { id: "b" }), "in/3.json": sampleSession() });
    const { code, out, err } = await replay("~/in", "--json", "--svg", "~/s.svg");
    const { spread, byLength, sessions, total } = JSON.parse(out);
    const saved = (each: any) => 1 - each.with.dollars / each.without.dollars;
    const [first, second, sample] = sessions.map(saved);
    expect(spread).toEqual({
      sessions: 3,
      total: expect.closeTo(saved(total), 10),
      median: second,
      worst: first,
      worstSource: "~/in/1.json",
    });
    expect(byLength).toMatchObject([
      { minRequests: 1, maxRequests: 24, sessions: 2, median: (first + second) / 2 },
      { sessions: 1, total: sample },
    ]);
    expect([code, err]).toEqual([
      1,
      expect.stringContaining("a picture shows one session, and 3 were replayed"),
    ]);
    expect((await replay("~/in")).out).toMatch(/1 to 24 requests +2 +-\d.*\n.*\nAll sessions +3 /);
  });
});
