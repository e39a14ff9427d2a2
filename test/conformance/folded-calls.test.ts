/** What the user sees of folds, and how they steer them. */
import { describe, expect, test } from "vitest";
import { run, text } from "../kernel/chat.ts";
import { FOLDING, startChat, type Chat, type Sent } from "./chat.ts";
import { SMALL_LOCAL } from "./driver.ts";
import { HOSTS } from "./hosts.ts";

const SIZES = { "": 1, K: 1e3, M: 1e6 };
const figureOf = (report: string, name: string) => {
  const [, digits, unit] = new RegExp(`${name} +(-?[\\d.]+)([KM]?)`).exec(report)!;
  return Number(digits) * SIZES[unit as keyof typeof SIZES];
};

describe.each(HOSTS)("on $name", (host) => {
  /** Calls 1 to 5 are folded, and 6 is not. */
  async function afterFold(traits?: Partial<Chat>) {
    const chat = await startChat(host, { config: FOLDING }, traits);
    await chat.workAndPause(2);
    return chat;
  }

  test("a fold gets a notice, and the list, the context, the statistics and the sidebar show it", async () => {
    const chat = await afterFold();
    const list = await chat.type("list");
    const [notice, ...others] = chat.app.toasts;
    expect(others).toEqual([]);
    const [, tokens] =
      /^DCP folded 5 steps, (\S+) tokens\nWhy now: the cache expired\nFinished work: #1-5\n/.exec(notice)!;
    expect(list).toContain(
      `Folded: 5 steps, ${tokens} tokens\n#1-5  ${tokens}  fold of 5 steps  finished work`,
    );
    expect(chat.app.panels.at(-1)!.text).toMatch(
      host.lacks?.sidebar ? / 5 steps folded$/ : /\nFolded +5 steps$/,
    );
    expect(await chat.type("stats")).toMatch(/Folds +1 +1\nSteps folded +5 +5\nCompactions avoided +0 +0/);

    await chat.endTurn();
    const context = await chat.type("context");
    const bars = [...context.matchAll(/[█░] +([\d,]+)/g)].map(([, each]) => Number(each.replace(",", "")));
    expect(context).toMatch(/\nDigest +[█░]+ +[1-9][^]*\nFolded +5 steps\n/);
    expect(bars.reduce((a, b) => a + b)).toBe(20_010);
  });

  test("a fold is listed before it goes", async () => {
    const chat = await startChat(host, { config: FOLDING });
    await chat.work(run("a"), run("b"), run("c"));
    await chat.endTurn();
    chat.app.pause();
    expect(await chat.type("list")).toMatch(
      /^Going with the next request: 2 steps, .*\nWhy: the cache expired\n#1-2 /,
    );
    expect(await chat.type("show 1")).toContain("From the next request on it is folded");
  });

  test("show gives the digest word for word, and a folded call's lines beside its original", async () => {
    const chat = await afterFold();
    const digest = (await chat.send()).blocks.find(
      (block) => "text" in block && block.text.includes("| #1 "),
    );
    expect((await chat.type("show digest")).replaceAll("│ ", "")).toBe(
      `What the model sees\n${digest!.text}`,
    );
    expect(await chat.type("show 2")).toMatch(
      /^#2 bash t1c2\nIt is folded with its step \(finished work\)\.\n[^]*sees\n│ \[dcp folded 3 steps: #1-3\]\n│ \| #2 bash t1c2.*\n\nThe original\n│ export const t1c2_0 /,
    );
  });

  test("a folded call cannot be pruned, and restore brings its step back for good", async () => {
    const chat = await startChat(host, { config: FOLDING });
    await chat.step(run("a"), run("b"));
    await chat.workAndPause(1);
    expect(await chat.type("sweep 1-2")).toBe("Nothing was swept.\n\nSkipped #1-2: folded already.");
    expect((await chat.use("discard", { ids: ["1"] })).reply).toBe("Skipped #1: folded already.");

    expect(await chat.type("restore 1")).toMatch(
      /^Restored #1 .*\nA folded step comes back whole, so with #2\.\nPinned #1 /,
    );
    expect(await chat.type("list")).toMatch(/Coming back: 1 result.*\n#1 .* bash a +folded\n/);
    expect((await chat.send()).results[0]).toContain(text("a"));
    expect((await chat.workAndPause(2)).results[0]).toContain(text("a"));
    await chat.type("unpin 1");
    expect((await chat.workAndPause(1)).results.join()).not.toContain(text("a"));
  });

  test("restore all brings every folded step back", async () => {
    const chat = await afterFold();
    expect(await chat.type("restore all")).toMatch(/^Restored #1-5 /);
    expect((await chat.send()).results).toHaveLength(6);
  });

  const commandsIn = ({ calls }: Sent) => calls.map(({ input }) => input.command);

  /** Eight steps are folded, and the window has room for one or two beside the ninth. */
  async function inSmallWindow() {
    const chat = await startChat(host, { config: FOLDING }, { model: SMALL_LOCAL });
    await chat.workAndPause(3, 220);
    return chat;
  }

  test("restore promises only what fits the window, and says what does not", async () => {
    const chat = await inSmallWindow();
    expect(await chat.type("restore all")).toMatch(/^Still folded, for lack of room in the window: #1-8\./);
    expect(await chat.type("restore 1")).toMatch(/^Restored #1 /);
    const receipt = await chat.type("restore 2-8");
    const [, left] = /Still folded, .*: #2-(\d)\./.exec(receipt)!;

    const back = ["t2c3", "t3c1", "t3c2"].slice(Number(left) - 5);
    expect(commandsIn(await chat.send()).slice(0, 1 + back.length)).toEqual(["t1c1", ...back]);
    expect(await chat.type("list")).not.toContain("lack of room");
    expect(chat.app.problems).toEqual([]);
  });

  test("a later fold makes room for a restore, which in manual mode is refused instead", async () => {
    const chat = await inSmallWindow();
    await chat.type("manual on");
    await chat.work(...["a", "b", "c"].map((name) => run(name, {}, text(name, 260))), run("d", {}, "ok"));
    await chat.endTurn({ input: 0, cacheRead: 0, cacheWrite: 0, output: 1 });
    expect(await chat.type("restore 1")).toMatch(/^Still folded/);
    await chat.type("manual off");
    expect(await chat.type("restore 1")).toMatch(/^Restored #1 /);

    const commands = commandsIn(await chat.say());
    expect(commands[0]).toBe("t1c1");
    expect(commands).not.toContain("a");
  });

  test("pins that crowd the window get a warning, and cost the user no word", async () => {
    const chat = await startChat(host, { config: FOLDING }, { model: SMALL_LOCAL });
    for (const name of ["a", "b", "c"]) {
      await chat.work(run(name, {}, text(name, 370)));
      await chat.type("sweep");
      await chat.say(`Rule ${name}.`);
    }
    expect(await chat.type("restore 1")).not.toContain("may compact");
    expect(await chat.type("restore 2-3")).toContain("may compact");

    const { blocks } = await chat.workAndPause(2, 60);
    expect(JSON.stringify(blocks)).toMatch(/Rule a\..*Rule b\..*Rule c\..*\[dcp folded/);
  });

  test("a protection that comes later brings back what fits, and the user hears once of the rest", async () => {
    const chat = await inSmallWindow();
    Object.assign(chat.app.config, { commands: { protectedTools: ["bash"] } });
    await chat.app.restart();
    const commands = commandsIn(await chat.send());
    expect(commands.slice(-2)).toEqual(["t3c2", "t3c3"]);
    await chat.send();

    const left = 9 - commands.length;
    expect(await chat.type("list")).toContain(`Protected, but folded for lack of room: #1-${left}`);
    expect(chat.app.problems).toEqual([expect.stringContaining(`no room for ${left} folded calls`)]);
  });

  test("a pin by path brings the folded calls on that file back", async () => {
    const chat = await startChat(host, { config: FOLDING });
    await chat.work(chat.read("a.ts"), chat.read("b.ts"));
    await chat.workAndPause(1);
    expect(await chat.type("pin a.ts")).toMatch(
      /^Restored #1 .*\nPinned a.ts for this session: #1 and later/,
    );
    expect((await chat.send()).calls.map(({ input }) => Object.values(input)[0])).toEqual(["a.ts", "t1c3"]);
  });

  test("neither a note's markers nor a digest's quote marks get into a file", async () => {
    const chat = await startChat(host, { config: FOLDING });
    await chat.work(chat.read("a.ts", "let a;\nlet b;\nlet c;"));
    await chat.workAndPause(1);
    const write = (content: string) =>
      chat.app.driver.beforeTool(chat.id, "write", { [host.pathArgument]: "b.ts", content });

    await expect(write("[dcp folded 3 steps: #1-3]")).rejects.toThrow(
      /reading the file again, or with recall,/,
    );
    await expect(write("| let a;\n| let b;\n| let c;")).rejects.toThrow("from a digest");
    await write("| a | b |\n| - | - |\n| let a;\nlet a;\nlet b;\nlet c;");
  });

  describe("/dcp stats in a session that outgrows the window", () => {
    const rowsOf = (stats: string) => [...stats.matchAll(/^ {2}([a-z, ]+?) {2}/gm)].map(([, name]) => name);

    test("counts the compactions avoided, goes on counting savings, and its rows add up", async () => {
      const chat = await startChat(host, { config: FOLDING }, { model: SMALL_LOCAL });
      await chat.workAndPause(6);
      const earlier = await chat.type("stats");
      await chat.workAndPause(10);
      const stats = await chat.type("stats");

      // 91K tokens of calls: 22K fit, and each compaction makes room for about 15K more.
      expect([earlier, stats].map((each) => figureOf(each, "Compactions avoided"))).toEqual([1, 5]);
      expect(figureOf(stats, "Tokens saved")).toBeGreaterThan(2 * figureOf(earlier, "Tokens saved"));
      expect(rowsOf(stats)).toEqual(["fold", "avoided compactions", "digests, older history", "overhead"]);
      const total = rowsOf(stats).reduce((all, name) => all + figureOf(stats, `  ${name}`), 0);
      expect(total / figureOf(stats, "Tokens saved")).toBeCloseTo(1, 2);
      expect(chat.app.panels.at(-1)!.text).toMatch(
        host.lacks?.sidebar ? / 5 compactions avoided$/ : /\nAvoided +5 compactions$/,
      );
      expect(await chat.type("context")).toContain("(5 avoided so far)");

      chat.messages.length -= 30;
      await chat.say();
      expect(figureOf(await chat.type("stats"), "Compactions avoided")).toBe(5);
    });

    test("a compaction that only came later was not avoided, unless the user asked for it", async () => {
      for (const [lines, avoided] of [
        [10, 1],
        [1300, 0],
      ]) {
        const chat = await startChat(host, { config: FOLDING }, { model: SMALL_LOCAL });
        await chat.workAndPause(6);
        await chat.type("manual on");
        await chat.say(text("paste", lines));
        const before = figureOf(await chat.type("stats"), "Compactions avoided");
        chat.compact(0);
        await chat.say();
        expect(figureOf(await chat.type("stats"), "Compactions avoided")).toBe(before - 1 + avoided);
        await chat.app.close();
      }
    });
  });
});
