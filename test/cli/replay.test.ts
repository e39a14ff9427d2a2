import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { Progress } from "../../cli/replay/progress.ts";
import { sampleSession } from "../../cli/sample/session.ts";
import { pluginPrompt } from "../../host-shared/index.ts";
import { ConfigSource } from "../../kernel/index.ts";
import { countTokens } from "../../kernel/workers/thread/tokenizer.ts";
import { numberedLines, v1, v2 } from "../host-opencode/builders.ts";
import { CLI, exportOf, useReplay } from "./replay-support.ts";

const { replay, report, write, at } = useReplay();

const MINUTE = 60_000;
const after = (minutes: number) => ({ time: { created: minutes * MINUTE } });
const usage = (input: number) => ({ tokens: { input, output: 1, cache: { read: 0, write: 0 } } });

/** Requests of 12,000, 12,014 and 12,028 tokens: each adds two one-word messages of 7 tokens. */
const smallTalk = (model = {}) =>
  exportOf(
    [1, 2, 20].flatMap((minute, turn) => [
      v1.user(`u${turn}`, "Go", after(minute)),
      // Only the first reply's usage may count. The others would belong to unpruned requests.
      v1.assistant(`a${turn}`, [v1.text("Done")], {
        ...after(minute),
        ...usage(turn ? 90_000 : 12_000),
        ...model,
      }),
    ]),
  );

const REMOVE_READS = `export default {
  apiVersion: 1, name: "removeReads", description: "Removes every read.", optionsSchema: { type: "object" },
  propose: ({ calls }) => calls
    .filter((call) => call.facts.kind === "read" && !call.fresh && call.shown.state !== "removed")
    .map((call) => ({ action: "remove", call: call.id, reason: "<b>unwanted</b>" })),
};`;

/** A read, a pause in which the cache expires, and then two edits. */
function readThenEdit(path = "a.ts", info = {}) {
  const edit = (oldString: string) =>
    v1.tool("edit", { input: { filePath: "a.ts", oldString, newString: "x" }, output: "Edited." });
  const read = v1.tool("read", { input: { filePath: path }, output: v1.readOutput(numberedLines(150)) });
  const messages = [
    v1.user("u0", "Replace the line that the user quotes"),
    v1.assistant("a1", [read]),
    v1.assistant("a2", [v1.text("Read.")]),
    v1.user("u3", "Go", after(30)),
    v1.assistant("a4", [edit("the line that the user quotes")], after(30)),
    v1.assistant("a5", [edit("const value77 = compute(76);")], after(31)),
  ];
  return exportOf(messages, info);
}

describe("the bill", () => {
  it("is a cache write, a hit, and a write again after the cache expired", async () => {
    write({ "talk.json": smallTalk() });
    const { total } = await report("~/talk.json");
    expect(total.without).toEqual({
      tokens: 12_000 + 12_014 + 12_028,
      peakTokens: 12_028,
      compactions: 0,
      refetches: 0,
      promptsKept: 3,
      cacheHitRate: 12_000 / 36_042,
      dollars: expect.closeTo((12_000 * 3.75 + (12_000 * 0.3 + 14 * 3.75) + 12_028 * 3.75) / 1e6, 8),
    });
  });

  it("charges the plugin's own prompt, so that the saving can be negative", async () => {
    write({ "talk.json": smallTalk() });
    const config = ConfigSource.of({});
    const prompt = countTokens(pluginPrompt((await config.current()).config));
    const { total } = await report("~/talk.json");
    expect(total.overheadTokens).toBe(3 * prompt);
    expect(total.with.dollars - total.without.dollars).toBeCloseTo((prompt * (3.75 + 0.3 + 3.75)) / 1e6, 8);
    expect((await replay("~/talk.json")).out).toMatch(/Input bill .* -\d\.\d%/);
  });

  it.each([
    [["--prices", "nocache"], 36_042 * 0.35],
    [["--prices", "gpt"], 12_028 * 5 + 24_014 * 0.4],
    [["--input-price", "6"], 24_042 * 7.5 + 12_000 * 0.6],
    [["--cache-read-price", "$1", "--cache-write-price", "6"], 24_042 * 6 + 12_000],
  ])("follows %j", async (options, millionths) => {
    write({ "talk.json": smallTalk() });
    expect((await report("~/talk.json", ...options)).total.without.dollars).toBeCloseTo(millionths / 1e6, 8);
  });

  it("follows the recorded model by default", async () => {
    write({ "talk.json": smallTalk({ providerID: "deepseek", modelID: "deepseek-v4-flash" }) });
    const { total } = await report("~/talk.json");
    expect(Object.keys(total.prices)).toEqual(["deepseek"]);
    expect(total.without.dollars).toBeCloseTo((12_028 * 0.15 + 24_014 * 0.003) / 1e6, 8);
  });

  it.each(["0", "-1", "1,5", "cheap"])("refuses the price %s", async (price) => {
    const { code, err } = await replay("--sample", "--input-price", price);
    expect([code, err]).toEqual([1, expect.stringContaining("Expected dollars above 0")]);
  });
});

describe("replay", () => {
  it("saves on the sample, says that it is synthetic, and leaves nothing behind", async () => {
    const { total, sessions } = await report("--sample");
    expect(sessions[0].title).toContain("Synthetic");
    expect(total.with.dollars).toBeLessThan(0.9 * total.without.dollars);
    expect(total.folds).toBeGreaterThan(0);
    expect(total.overheadTokens).toBeGreaterThan(0);
    expect(existsSync(at("data"))).toBe(false);
    expect(readdirSync(at("tmp")).filter((name) => name.startsWith("dcp-"))).toEqual([]);
  });

  it("removes its copy of a session when it is interrupted", async () => {
    const script = `#!/bin/sh
case "$*" in
  --version) echo 2.2.5 ;;
  *list*) echo '[{"id":"ses_1"}]' ;;
  *) echo '{"info":'; exec sleep 5 ;;
esac`;
    write({ opencode: script });
    chmodSync(at("opencode"), 0o755);
    const args = [CLI, "replay", "--recent", "1", "--opencode", at("opencode")];
    const child = spawn(process.execPath, args, { stdio: "ignore" });
    const exited = once(child, "exit");
    const stored = () =>
      readdirSync(at("tmp"), { recursive: true }).filter((path) => path.includes("dcp-replay"));
    await expect.poll(() => stored().join(), { timeout: 40_000 }).toContain("ses_1");
    child.kill("SIGINT");
    expect((await exited)[0]).toBe(130);
    expect(stored()).toEqual([]);
  });

  it("notes once what a DCP 3 config and the project's strategies leave undone, and runs those if asked", async () => {
    write({
      "edit.json": readThenEdit(),
      "project/.opencode/dcp.jsonc": {
        compress: { mode: "range" },
        strategies: { removeReads: { enabled: true } },
      },
      "project/.opencode/dcp-strategies/mine.js": REMOVE_READS,
    });
    vi.spyOn(process, "cwd").mockReturnValue(at("project"));
    const { code, out, err } = await replay("~/edit.json", "--json");
    expect([code, JSON.parse(out).total.strategies]).toEqual([0, []]);
    expect(err.match(/compress.mode|mine.js is not run/g)).toEqual(["compress.mode", "mine.js is not run"]);
    vi.spyOn(process, "cwd").mockReturnValue(at("project"));
    expect((await report("~/edit.json", "--project-strategies")).total.strategies).toMatchObject([
      { name: "removeReads" },
    ]);
  });

  it("runs the user's strategies, and counts the edit that quotes what they pruned", async () => {
    write({
      "edit.json": readThenEdit(),
      "config/opencode/dcp.jsonc": { enabled: false, strategyModules: ["./remove-reads.js"] },
      "config/opencode/remove-reads.js": REMOVE_READS,
      "protect.jsonc": { protectedFilePatterns: ["a.ts"] },
    });
    expect((await report("~/edit.json")).total).toMatchObject({
      edits: 2,
      blindEdits: 1,
      strategies: [{ name: "removeReads", results: 1 }],
    });
    const { total } = await report("~/edit.json", "--config", "~/protect.jsonc");
    expect(total).toMatchObject({ edits: 2, blindEdits: 0, strategies: [] });
  });

  it("runs them for sessions on other threads too, and reports one that ends its worker there", async () => {
    const exits = REMOVE_READS.replace("removeReads", "exits").replace(
      "=> calls",
      '=> calls.some(({ input }) => input.filePath === "b.ts") ? process.exit() : []',
    );
    write({
      "in/1.json": readThenEdit("a.ts", { id: "first" }),
      "in/2.json": readThenEdit("b.ts", { id: "second" }),
      "dcp.jsonc": { strategyModules: ["./exits.js", "./remove-reads.js"] },
      "exits.js": exits,
      "remove-reads.js": REMOVE_READS,
    });
    const { code, out, err } = await replay("~/in", "--json", "--config", "~/dcp.jsonc");
    const removal = { strategies: [{ name: "removeReads", results: 1 }] };
    expect(JSON.parse(out).sessions).toMatchObject([removal, removal]);
    expect([code, err.match(/^error: .*? failed/gm)]).toEqual([1, ['error: The strategy "exits" failed']]);
  });

  it("gives a fork the same figures whether or not its parent was replayed first", async () => {
    const fork: any = sampleSession({ calls: 40 });
    fork.info.id = "ses_fork";
    write({ "parent.json": sampleSession({ calls: 80 }), "fork.json": fork });
    const together = await report("~/parent.json", "~/fork.json");
    expect(together.sessions[1]).toEqual((await report("~/fork.json")).sessions[0]);
    expect(together.total.with.tokens).toBe(
      together.sessions[0].with.tokens + together.sessions[1].with.tokens,
    );
  });

  it("reads an export of OpenCode 2", async () => {
    const text = numberedLines(150).join("\n");
    const run = () => v2.tool("shell", { input: { command: "make" }, content: [{ type: "text", text }] });
    const steps = [[run()], [run()], [{ type: "text", text: "Done" }]];
    write({
      "2.json": exportOf([v2.user("u0"), ...steps.map((step, n) => v2.assistant(`a${n + 1}`, step))]),
    });
    expect((await report("~/2.json")).total).toMatchObject({
      requests: 3,
      strategies: [{ name: "deduplication" }],
    });
  });

  it.each([
    [{ objectiv: "cost" }, "objectiv"],
    [{ strategyModules: ["./missing.js"] }, "missing.js"],
    [{ enabled: false }, '"enabled" is false'],
  ])("prints no figures under the config %j", async (config, cause) => {
    write({ "bad.jsonc": config });
    const result = await replay("--sample", "--config", "~/bad.jsonc");
    expect(result).toEqual({ code: 1, out: "", err: expect.stringContaining(cause) });
  });

  it("keeps escape codes off the terminal", async () => {
    const title = "a\x1B[2J\x1B]0;x\x07\x9B31m\u202Eb\nc";
    write({
      "in/1.json": readThenEdit("a.ts", { title }),
      "in/\x1B[2J.json": "{\x1B[2J}",
      "in/2.json": smallTalk(),
    });
    for (const args of [["~/in/1.json"], ["~/in"], ["~/in", "--json"]]) {
      const { out, err } = await replay(...args);
      expect(out).toMatch(/b(\\n| )c/);
      expect((out + err).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    }
  });
});

describe("the page", () => {
  it("marks prunes and expiries, and shows session text as text", async () => {
    write({
      "edit.json": readThenEdit('<img src=x onerror="go()">', { title: "</title><script>go()</script>" }),
      "dcp.jsonc": { strategyModules: ["./remove-reads.js"] },
      "remove-reads.js": REMOVE_READS,
    });
    await replay("~/edit.json", "--config", "~/dcp.jsonc", "--html", "~/new/page.html");
    const page = readFileSync(at("new/page.html"), "utf8");
    expect(page).toMatch(/<path class="cold"[^>]*><title>Request 3: the cache expired/);
    expect(page).toMatch(/<circle class="prune"[^>]*><title>Request \d: 1 result pruned/);
    for (const text of ["&#60;script&#62;", "&#60;img src=x", "&#60;b&#62;unwanted"])
      expect(page).toContain(text);
    expect(page).not.toMatch(/<(script|img|b|link)\b|https?:|NaN/);
  });

  it("draws a session of one request", async () => {
    write({
      "one.json": exportOf([v1.user("u0"), v1.assistant("a1", [v1.text("Hi")])]),
      "talk.json": smallTalk(),
    });
    await replay("~/one.json", "~/talk.json", "--html", "~/page.html");
    const page = readFileSync(at("page.html"), "utf8");
    expect(page.match(/<svg[^>]*role="img"/g)).toHaveLength(4);
    expect(page).not.toMatch(/NaN|Infinity/);
  });

  it("is its owner's alone, also in place of a file that everyone could read", async () => {
    write({ "talk.json": smallTalk(), "page.html": "old" });
    chmodSync(at("page.html"), 0o644);
    await replay("~/talk.json", "--html", "~/page.html");
    expect(readFileSync(at("page.html"), "utf8")).toContain("3 requests");
    expect(statSync(at("page.html")).mode & 0o777).toBe(0o600);
  });

  it("never takes the place of an export", async () => {
    write({ "a.json": "kept", "b.json": smallTalk() });
    expect((await replay("--html", "~/a.json", "~/b.json")).code).toBe(1);
    expect(readFileSync(at("a.json"), "utf8")).toBe("kept");
  });
});

describe("progress", () => {
  function written(isTTY: boolean, times: number[]) {
    let [now, text] = [0, ""];
    const progress = new Progress({ isTTY, columns: 8, write: (more) => Boolean((text += more)) }, () => now);
    for (now of times) progress.show(`at ${now} ms`);
    progress.clear();
    return text;
  }

  it("is silent in a short run", () => expect(written(true, [10, 900])).toBe(""));

  it("redraws one line on a terminal, and erases it", () =>
    expect(written(true, [1000, 1050, 1200])).toBe("at 100…\r\x1B[Kat 120…\r\x1B[K"));

  it("gives a log a plain line now and then", () =>
    expect(written(false, [1000, 5000, 6000, 10_000])).toBe("at 5000 ms\nat 10000 ms\n"));
});
