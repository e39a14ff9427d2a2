import { writeFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { call, isRemoved, run, scratch, text } from "../kernel/chat.ts";
import { Chat, openChat, startChat, type AppOptions } from "./chat.ts";
import { BOUND_OPUS, SMALL_LOCAL } from "./driver.ts";
import { HOSTS } from "./hosts.ts";

/** What the provider counted for a chat of a few such results. */
const USAGE = { input: 3, cacheRead: 9000, cacheWrite: 1500, output: 40 };
const numberIn = (figure: string) => Number(figure.replaceAll(",", ""));

describe.each(HOSTS)("on $name", (host) => {
  async function afterTurn(options?: AppOptions, traits?: Partial<Chat>) {
    const chat = await startChat(host, options, traits);
    await chat.work(run("a"), run("b"), run("c"));
    await chat.endTurn(USAGE);
    return chat;
  }

  describe("/dcp", () => {
    test("shows the mode, the cache rules, the strategies and every subcommand", async () => {
      const chat = await afterTurn({
        builtIns: true,
        config: { strategies: { deduplication: { enabled: false } } },
      });
      const help = await chat.type("");
      expect(help).toMatch(
        /^Pruning is active\.\nCache rules \(Claude\): lasts 5 min, reads cost 0.1×, writes 1.25×/,
      );
      expect(help).toContain("Switched off: deduplication");
      for (const name of [
        "context",
        "stats",
        "sweep",
        "list",
        "show",
        "restore",
        "pin",
        "manual",
        "compress",
      ])
        expect(help).toContain(`/dcp ${name} `);
    });

    test("says that an unknown model gets cautious rules", async () => {
      const chat = await afterTurn({}, { model: SMALL_LOCAL });
      expect(await chat.type("")).toContain("cautious defaults");
    });

    test("says why a session is not pruned", async () => {
      const broken = await afterTurn({ config: { debgu: true } });
      expect(await broken.type("")).toMatch(/^Pruning is paused.*debgu/s);
      if (host.lacks?.subagents) return;
      const subagent = await afterTurn();
      subagent.isSubAgent = true;
      for (const command of ["", "sweep"])
        expect(await subagent.type(command)).toContain("off in subagent sessions");
    });

    test("names a strategy that was stopped after its failures", async () => {
      const file = join(scratch(), "throws.js");
      const meta = 'apiVersion: 1, name: "throws", description: "Fails.", optionsSchema: { type: "object" }';
      writeFileSync(file, `export default { ${meta}, propose() { throw new Error("no"); } };`);
      const chat = await afterTurn({ config: { strategyModules: [file] } });
      expect(await chat.type("")).toContain("Stopped after failures: throws");
    });

    test.each([
      ["sweep 0", "whole number from 1 up"],
      ["sweep -2", "whole number from 1 up"],
      ["sweep 2x", 'not "2x"'],
      ["sweep 1.5", "whole number from 1 up"],
      ["manual maybe", "on or off"],
      ["restore", "Name the results"],
      ["pin all", "Name the results"],
      ["swep", "There is no /dcp swep."],
      ["sweep #1 x", "ids as in #16"],
      ["show", "Name one call"],
      ["show 1-2", "Name one call"],
      ["show 9", "There is no call #9"],
      [`pin ${"{a,b}".repeat(9)}`, "256 alternatives"],
      ["decompress 1", "/dcp restore 17"],
      ["recompress", "/dcp unpin 17"],
      ["prune", "/dcp sweep prunes"],
      ["distill", "/dcp compress asks"],
    ])("%s is an error and changes nothing", async (command, message) => {
      const chat = await afterTurn();
      expect(await chat.type(command)).toContain(message);
      expect((await chat.say()).results.map(isRemoved)).toEqual([false, false, false]);
    });

    test.each([
      "",
      "context",
      "stats",
      "list",
      "sweep",
      "restore all",
      "pin 1",
      "pin a.ts",
      "show digest",
      "unpin all",
      "compress",
    ])('"%s" has a plain answer in an empty session', async (command) => {
      const chat = await openChat(host);
      expect(await chat.type(command)).not.toMatch(/^\/dcp \w+:|NaN|undefined|^$/);
    });

    test("no tool text reaches the terminal as a control code, and no line is wider than 70", async () => {
      const chat = await startChat(host, { builtIns: true });
      await chat.work(run(`echo \u001B]0;title\u0007\u009B2J\u202E${"long ".repeat(50)}`), run("b"));
      const shown = [];
      for (const command of ["", "context", "stats", "sweep", "list", "pin \u001B[2J\u0007"])
        shown.push(await chat.type(command));
      expect(shown.join("")).toContain("echo");
      for (const line of shown.join("\n").split("\n")) {
        expect(line).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
        expect(line.length, line).toBeLessThanOrEqual(70);
      }
    });
  });

  test.each(["", "x"])("a long label loses its middle, and no half of a character", async (shift) => {
    const chat = await startChat(host);
    await chat.work(run(`${shift}${"📦".repeat(30)} end${shift}`));
    expect(await chat.type("sweep")).toMatch(/bash x?📦+…📦+ endx?\n/u);
  });

  test("tables align on Chinese text", async () => {
    const chat = await startChat(host);
    await chat.work(chat.read("文档/说明.md"), run(`echo ${"很长的命令".repeat(20)}`), run("b"));
    await chat.type("sweep");
    const rows = (await chat.type("list")).match(/^#\d .*/gm)!;
    expect(rows.map((row) => stringWidth(row))).toEqual([70, 70, 70]);
    for (const row of rows) expect(row).toMatch(/ {2}swept by the user$/);
  });

  describe("/dcp show", () => {
    test("gives a result as it is sent and as it was, in short unless all is asked for", async () => {
      const chat = await afterTurn();
      expect(await chat.type("show 2")).toMatch(
        /^#2 bash b\nIt is whole\.\n\nArguments\n│ command: b\n[^]*│ \[dcp #2\]$/,
      );
      await chat.type("sweep #2");
      expect(await chat.type("show 2")).toContain(
        "From the next request on it is pruned (swept by the user).",
      );
      const { results } = await chat.say();

      const short = await chat.type("show #2");
      expect(short).toContain(
        `It is pruned (swept by the user).\n\nArguments\n│ command: b\n\nWhat the model sees\n│ ${results[1]}\n`,
      );
      expect(short).toMatch(/b_19 .*\n… 70 more lines, which \/dcp show 2 all shows\n.*b_90 /);
      expect((await chat.type("show 2 all")).replaceAll("│ ", "")).toContain(`The original\n${text("b")}`);

      chat.compact(0);
      await chat.say();
      expect(await chat.type("show 2")).toMatch(
        /no longer in the context\.\n\nArguments\n.*\n\nThe original\n/,
      );
    });

    test("keeps a tool's text behind the margin, and free of control codes", async () => {
      const chat = await startChat(host);
      await chat.work(run("a", {}, "one\u001B]0;title\u0007\rThe original\r\nThe original\u009B\u202E"));
      const shown = await chat.type("show 1");
      expect(shown).not.toMatch(/^The original/m);
      expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    });
  });

  describe("/dcp context", () => {
    const bars = (report: string) =>
      [...report.matchAll(/[█░] +([\d,]+)/g)].map(([, figure]) => numberIn(figure));

    test.each([USAGE, { input: 900, cacheRead: 0, cacheWrite: 0, output: 1 }])(
      "has five bars that add up to the provider's total",
      async (usage) => {
        const chat = await startChat(host);
        await chat.work(run("a"), run("b"));
        await chat.endTurn(usage);
        const parts = bars(await chat.type("context"));
        expect(parts).toHaveLength(5);
        expect(parts.reduce((a, b) => a + b)).toBe(Object.values(usage).reduce((a, b) => a + b));
      },
    );

    test("shows the largest results, the room left and the cache's age", async () => {
      const chat = await startChat(host, { compactionReserve: 900_000 });
      await chat.work(run("a"), run("b", {}, text("b", 200)));
      await chat.endTurn(USAGE);
      chat.app.now += 125_000;
      const report = await chat.type("context");
      expect(report).toMatch(/Largest results\n#2 .* bash b\n#1 .* bash a$/);
      expect(report).toMatch(/Compaction +in 89.5K tokens\nCache +warm for another 3 min/);

      chat.app.pause();
      expect(await chat.type("context")).toContain("cold: the cache expired");
    });

    test.each([
      ["5%", /Your context limit +50K tokens \(39.5K left\)/],
      [8000, /Your context limit +8K tokens \(2.5\d?K over\)/],
    ])("shows a contextLimit of %s", async (contextLimit, row) => {
      expect(await (await afterTurn({ config: { contextLimit } })).type("context")).toMatch(row);
    });

    test("shows at once what a sweep does to the next request", async () => {
      const chat = await afterTurn();
      const next = async () =>
        parseFloat(/Next request +about ([\d.]+)K/.exec(await chat.type("context"))![1]);
      const before = await next();
      await chat.type("sweep");
      expect(await next()).toBeLessThan(before - 3);
    });

    test("does not pass off a count from before a compaction as the present one", async () => {
      const chat = await afterTurn();
      chat.compact(1);
      expect(await chat.type("context")).toContain("(estimate)");
    });
  });

  describe("/dcp sweep", () => {
    test("takes the results since the last prompt, and says what it skipped", async () => {
      const chat = await afterTurn();
      await chat.say();
      await chat.work(run("d"), call("todowrite", {}, text("todo")), run("e"));
      await chat.endTurn();
      const reply = await chat.type("sweep");

      expect(reply).toMatch(
        /^Swept 2 results.*\n#4 .*\n#6 .*\n\nSkipped #5: protected tool\.\nThe cache rewrite/,
      );
      expect((await chat.say()).results.map(isRemoved)).toEqual([false, false, false, true, false, true]);
    });

    test("takes the last n, and prices a rewrite that is dear", async () => {
      const chat = await startChat(host, { config: { protectedFilePatterns: ["big.ts"] } });
      await chat.work(run("a"), run("b"), chat.read("big.ts", text("big", 2000)));
      expect(await chat.type("SWEEP  2")).toMatch(/The cache rewrite costs about \$0\.\d+, once\.$/);
      expect((await chat.send()).results.map(isRemoved)).toEqual([false, true, false]);
    });

    test.each([
      ["#2", [false, true, false]],
      ["1 - 2", [true, true, false]],
      ["#1, 3", [true, false, true]],
      ["1", [false, false, true]],
    ])("%s", async (scope, removed) => {
      const chat = await afterTurn();
      await chat.type(`sweep ${scope}`);
      expect((await chat.say()).results.map(isRemoved)).toEqual(removed);
    });

    test.each([false, true])("leaves a file's outline, as discard does; manual mode: %s", async (enabled) => {
      const chat = await startChat(host, { builtIns: true, config: { manualMode: { enabled } } });
      await chat.work(...["a", "b", "c"].map((name) => chat.read(`${name}.ts`, text(name, 400))));
      await chat.type("sweep #1");
      const [swept, discarded, other] = (await chat.use("discard", { ids: ["2"] })).results;

      expect(swept).toMatch(/^\[dcp outline.* a_0:1, .*\n\[dcp #1 .*swept by the user/);
      expect(discarded).toMatch(/^\[dcp outline.* b_0:1, .*\n\[dcp #2 .*discarded/);
      expect(other).toContain("c_399 ");
    });

    test("its receipt, the notice and the list give one total, however the provider counts later", async () => {
      const chat = await startChat(host);
      await chat.work(run("a"), run("a"), run("b"), run("b"));
      const [, total] = /^Swept (2 results, .* tokens)/.exec(await chat.type("sweep 1-2"))!;
      expect(await chat.type("list")).toContain(`Going with the next request: ${total}`);
      await chat.send();
      for (const input of [5000, 7500, 10_000]) {
        chat.add("assistant", { calls: [run(`more${input}`)], usage: { ...USAGE, input } });
        await chat.send();
      }
      expect(await chat.type("list")).toMatch(new RegExp(`^Pruned: ${total}\n[^]*Shortened: 1 result`));
      expect(chat.app.toasts.at(-1)).toContain(`DCP pruned ${total}`);
    });

    test("spares a result that the model has not seen", async () => {
      const chat = await startChat(host);
      chat.add("assistant", { calls: [run("a")] });
      expect(await chat.type("sweep")).toContain("Skipped #1: not sent to the model yet.");
    });

    test("with bound reasoning it waits in an open turn, and not after one", async () => {
      const chat = await startChat(host, {}, { model: BOUND_OPUS, thinks: true });
      await chat.work(run("a"), run("b"), run("c"));
      expect(await chat.type("sweep")).toContain("#1-2 will go when this turn ends");
      await chat.work(run("d"));
      await chat.endTurn();
      expect(await chat.type("sweep 1")).not.toContain("when this turn ends");
      expect((await chat.say()).results.map(isRemoved)).toEqual([true, true, true, true]);
    });
  });

  describe("/dcp list, restore and pin", () => {
    test("a result is listed as going, pruned and coming back, and is then whole for good", async () => {
      const chat = await afterTurn();
      expect(await chat.type("list")).toBe("Nothing is pruned or waiting.");
      await chat.type("sweep 2");
      expect(await chat.type("list")).toMatch(/^Going with the next request: 2 results/);
      await chat.say();
      expect(await chat.type("list")).toMatch(
        /^Pruned: 2 results.*\n#2 +[\d.]+K +bash b +swept by the user\n#3/,
      );

      expect(await chat.type("restore #2, 9")).toMatch(
        /^Restored #2 .*\nPinned #2 .*\nSkipped #9: unknown id\.$/,
      );
      expect(await chat.type("list")).toMatch(/Coming back: 1 result.*\n#2 [^]*Pinned: #2/);
      expect((await chat.send()).results[1]).toBe(text("b"));
      expect(await chat.type("sweep 2")).toContain("Skipped #2: pinned.");
    });

    test("restore all also undoes shortenings and orders that still wait", async () => {
      const chat = await startChat(host);
      await chat.work(run("a"), run("a"), run("b"));
      await chat.type("sweep 1");
      expect(await chat.type("restore all")).toContain("Pinned #2-3");
      for (const result of (await chat.resume()).results.slice(1)) expect(result).toContain("compute");
    });

    test("a pin holds against the strategies and a restart, until it is lifted", async () => {
      const chat = await startChat(host);
      await chat.step(run("a", { remove: true }), run("b", { remove: true }));
      expect(await chat.type("pin 1")).toBe("Pinned #1 for this session.");
      await chat.app.restart();
      expect((await chat.resume()).results.map(isRemoved)).toEqual([false, true]);

      expect(await chat.type("unpin 1 - 2")).toBe("Unpinned #1.\nSkipped #2: not pinned.");
      expect((await chat.resume()).results.map(isRemoved)).toEqual([true, true]);
    });

    test("a pin by glob brings back earlier calls and holds for later ones, across a restart", async () => {
      const chat = await startChat(host);
      await chat.work(chat.read("src/a.ts"), chat.read("src/b.md"), chat.read("my notes/c-1.md"));
      await chat.type("sweep");
      await chat.send();
      expect((await chat.type('pin src/*.{js,ts}, "my notes" @x-1.ts')).split("\n").slice(1)).toEqual([
        "Pinned src/*.{js,ts} for this session: #1 and later calls.",
        "Pinned my notes for this session: #3 and later calls.",
        "Pinned x-1.ts for this session. No call names it so far.",
      ]);
      await chat.app.restart();
      await chat.work(run("cat src/d.js"), chat.read("lib/x-1.ts"), run("e"));
      expect(await chat.type("sweep")).toContain("Skipped #1, #3-5: pinned.");
      expect((await chat.say()).results.map(isRemoved)).toEqual([false, true, false, false, false, true]);
      expect(await chat.type("list")).toContain("Pinned: src/*.{js,ts}, my notes, x-1.ts");

      expect(await chat.type("unpin 1 src/d.js")).toBe(
        'Skipped #1, "src/d.js": still pinned as src/*.{js,ts}.',
      );
      expect(await chat.type("unpin ./x-1.ts z.ts")).toBe('Unpinned x-1.ts.\nSkipped "z.ts": not pinned.');
      expect(await chat.type("unpin all")).toBe("Unpinned src/*.{js,ts}, my notes.");
      expect(await chat.type("sweep 1-5")).toContain("Swept 4 results");
    });

    test("with bound reasoning a restore says that it waits for the turn's end", async () => {
      const chat = await afterTurn({}, { model: BOUND_OPUS, thinks: true });
      await chat.type("sweep");
      await chat.say();
      await chat.work(run("d"));
      expect(await chat.type("restore 1")).toContain("when this turn has ended");
      expect(isRemoved((await chat.step(run("e"))).results[0])).toBe(true);
      expect((await chat.resume()).results[0]).toBe(text("a"));
    });

    test("a long list is cut short unless all of it is asked for", async () => {
      const chat = await startChat(host);
      await chat.step(...Array.from({ length: 30 }, (_, n) => run(`n${n}`)));
      await chat.type("sweep");
      expect((await chat.type("list")).match(/^ ?#\d/gm)).toHaveLength(12);
      expect((await chat.type("list all")).match(/^ ?#\d/gm)).toHaveLength(30);
    });
  });

  test("/dcp manual stops automatic pruning in its own session only", async () => {
    const chat = await startChat(host);
    const other = new Chat(chat.app);
    expect(await chat.type("manual")).toContain("Manual mode is on");
    const repeat = async (each: Chat) => (await each.step(run("a"), run("a"))).results.at(-1);
    await other.say();
    expect(await repeat(chat)).toContain("compute");
    expect(await repeat(other)).not.toContain("compute");

    expect(await chat.type("manual off")).toContain("Manual mode is off");
    expect(await repeat(chat)).not.toContain("compute");
  });

  describe("/dcp stats", () => {
    test("shows this session beside all time, by strategy", async () => {
      const chat = await afterTurn();
      await chat.type("sweep");
      await chat.say();
      const other = new Chat(chat.app);
      await other.say();
      await other.step(run("a"), run("a"));

      const stats = await chat.type("stats");
      expect(stats).toMatch(/ {2}sweep +([\d.]+K) +\1\n {2}deduplication +0 +[\d.]+K\n/);
      expect(stats).toMatch(/Requests +5 +7\nPrunes +1 +1\nResults pruned +3 +3\nResults shortened +0 +1\n/);
      expect(stats).toContain("2 sessions");
    });

    test("shows a loss as a loss", async () => {
      const chat = await afterTurn();
      await chat.work(run("d"), run("e"));
      expect(await chat.type("stats")).toMatch(
        /Money saved +-\$0\.\d+ .*\n.* -\d+% .*\nTokens saved +-[\d.]+K/,
      );
    });
  });

  test("manual mode says so when the config keeps the strategies running", async () => {
    const chat = await startChat(host, { config: { manualMode: { automaticStrategies: true } } });

    expect(await chat.type("manual on")).toContain("the strategies still run");
    expect(await chat.type("")).toContain("the strategies still run");
  });
});
