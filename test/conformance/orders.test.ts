import { mkdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { call, expectPrefix, isRemoved, run, text } from "../kernel/chat.ts";
import { startChat, type Chat } from "./chat.ts";
import { BOUND_OPUS } from "./driver.ts";
import { HOSTS } from "./hosts.ts";

const large = (name: string) => run(name, {}, text(name, 800));
const small = (name: string) => run(name, {}, text(name, 20));

describe.each(HOSTS)("on $name", (host) => {
  describe("discard", () => {
    test("a large recent result goes with the next request, and stays gone", async () => {
      const chat = await startChat(host);
      await chat.work(small("a"), large("b"));
      const sent = await chat.use("discard", { ids: ["noise", "2"] });

      expect(sent.reply).toMatch(/^Removed from the next request on: #2 \([\d.]+K tokens\)\.$/);
      expect(sent.results.map(isRemoved)).toEqual([false, true, false]);
      expectPrefix(await chat.step(small("c")), sent);
    });

    test("a small old result waits for the next prune, across a restart", async () => {
      const chat = await startChat(host);
      await chat.work(small("a"), large("b"), large("c"), large("d"));
      const sent = await chat.use("discard", { ids: ["#1"] });
      expect(sent.reply).toMatch(/^Will go at the next prune.*#1 /);
      expect(isRemoved(sent.results[0])).toBe(false);

      await chat.app.restart();
      expect(isRemoved((await chat.resume()).results[0])).toBe(true);
    });

    test("names each id that it skips, and applies the others", async () => {
      const chat = await startChat(host, { config: { protectedFilePatterns: ["*.env"] } });
      await chat.work(
        chat.read("prod.env"),
        call("skill", {}, text("skill")),
        run("ls", {}, "ok"),
        large("a"),
      );
      await chat.use("discard", { ids: ["4"] });
      await chat.work(large("b"));
      const { reply, results } = await chat.use("discard", { ids: ["1-4", "3x", "99", "6"] });

      expect(reply.split("\n").slice(1)).toEqual([
        'Skipped "3x": not an id.',
        "Skipped #99: unknown id.",
        "Skipped #1: protected file.",
        "Skipped #2: protected tool.",
        "Skipped #4: already pruned.",
        "Skipped #3: too little to save.",
      ]);
      expect(results.slice(0, 6).map(isRemoved)).toEqual([false, false, false, true, false, true]);
    });

    test("an endless range costs no more than the session's own calls", async () => {
      const chat = await startChat(host);
      await chat.work(large("a"));
      expect((await chat.use("discard", { ids: [`1-${"9".repeat(30)}`] })).reply).toContain("on: #1 ");
    });

    test("a result goes only together with a later one that points to it", async () => {
      const chat = await startChat(host);
      await chat.work(large("a"), large("a"));
      expect((await chat.use("discard", { ids: ["1"] })).reply).toBe(
        "Skipped #1: a later result points to it.",
      );
      expect((await chat.use("discard", { ids: ["1-2"] })).results.slice(0, 2).map(isRemoved)).toEqual([
        true,
        true,
      ]);
    });

    test("undoing the call undoes the order", async () => {
      const chat = await startChat(host);
      await chat.work(large("a"));
      await chat.use("discard", { ids: ["1"] });
      chat.messages.pop();
      expect((await chat.say()).results[0]).toContain(text("a", 800));
    });

    test("attempts that are refused bring no more reminders than silence does", async () => {
      const remindersWith = async (tool: string) => {
        const chat = await startChat(host, { config: { tools: { settings: { nudgeFrequency: 2 } } } });
        for (let round = 0; round < 8; round++) {
          await chat.work(...[`a${round}`, `b${round}`].map((name) => run(name, {}, text(name, 600))));
          if (tool === "discard") await chat.use(tool, { ids: ["999"] });
          else await chat.step(call(tool, {}, "Nothing."));
        }
        return (await chat.send()).results.filter((result) => result.includes("[dcp If you are done")).length;
      };
      const whenSilent = await remindersWith("todoread");

      expect(whenSilent).toBeGreaterThan(0);
      expect(await remindersWith("discard")).toBeLessThanOrEqual(whenSilent);
    });

    test("without ids it is an error", async () => {
      const chat = await startChat(host);
      await expect(chat.execute("discard", { ids: ["completion"] })).rejects.toThrow("at least one id");
    });

    test("an order that cannot be stored is an error, and is not carried out", async () => {
      const chat = await startChat(host);
      await chat.work(large("a"));
      const { ledgerFile } = chat;
      rmSync(ledgerFile);
      mkdirSync(ledgerFile);

      await expect(chat.execute("discard", { ids: ["1"] })).rejects.toThrow("Nothing was changed");
      for (const command of ["sweep", "pin 1", "manual on"])
        expect(await chat.type(command)).toContain("Nothing was changed");
      expect(isRemoved((await chat.resume()).results[0])).toBe(false);
    });

    test("while the config is broken it names the mistake", async () => {
      const chat = await startChat(host, { config: { protectedFilePatterns: "*.env" } });
      await chat.work(large("a"));
      await expect(chat.execute("discard", { ids: ["1"] })).rejects.toThrow(/mended.*protectedFilePatterns/s);
    });

    test("promises nothing for the open turn of a model with bound reasoning", async () => {
      const chat = await startChat(host, {}, { model: BOUND_OPUS, thinks: true });
      await chat.work(large("a"));
      const sent = await chat.use("discard", { ids: ["1"] });
      expect(sent.reply).toContain("Will go at the next prune");
      expect(sent.reasoning).toHaveLength(2);
      expect(isRemoved((await chat.resume()).results[0])).toBe(true);
    });
  });

  describe("extract", () => {
    const NOTE = "The tests fail in the parser.";

    test("a range's note stands once, and the other results refer to it", async () => {
      const chat = await startChat(host);
      await chat.work(run("a"), large("b"), run("c"));
      const { results } = await chat.use("extract", { ids: ["1-3"], distillation: [NOTE] });

      expect(results.map((result) => result.includes(NOTE))).toEqual([false, true, false, false]);
      for (const index of [0, 2]) expect(results[index]).toContain("folded into the extract notes");
      expect(results.join()).not.toContain("compute");
    });

    test("pairs notes with ids by position", async () => {
      const chat = await startChat(host);
      await chat.work(large("a"), large("b"));
      const { results } = await chat.use("extract", {
        ids: ["2", "1"],
        distillation: ["about b", "about a"],
      });
      expect(results[0]).toContain("about a");
      expect(results[1]).toContain("about b");
    });

    test("refuses a note that is empty or larger than what it replaces", async () => {
      const chat = await startChat(host);
      await chat.work(small("a"), small("b"), large("c"));
      const distillation = [text("note", 40), " ", NOTE];
      const { reply, results } = await chat.use("extract", { ids: ["1", "2", "3"], distillation });

      expect(reply).toContain("Skipped #1: the note is larger than what it replaces.");
      expect(reply).toContain("Skipped #2: the note is empty.");
      expect(results.map((result) => result.includes("compute"))).toEqual([true, true, false, false]);
    });

    test("notes on notes never grow the request", async () => {
      const chat = await startChat(host);
      const whole = await chat.step(large("build"));
      const first = await chat.use("extract", { ids: ["1"], distillation: ["It builds."] });
      const second = await chat.use("extract", { ids: ["1-2"], distillation: ["It builds, as noted."] });

      expect(JSON.stringify(first.blocks).length).toBeLessThan(JSON.stringify(whole.blocks).length / 10);
      expect(second.reply).toBe("Skipped #1: already pruned.\nSkipped #2: protected tool.");
      expect(second.results.slice(0, 2)).toEqual(first.results);
    });

    test("notes that do not match the ids are an error", async () => {
      const chat = await startChat(host);
      const input = { ids: ["1", "2", "3"], distillation: ["a", "b"] };
      await expect(chat.execute("extract", input)).rejects.toThrow("there are 2 for 3");
    });

    test("after /dcp compress it goes at once, whatever the cache costs", async () => {
      const chat = await startChat(host);
      await chat.work(small("a"), large("b"), large("c"), large("d"));
      await chat.endTurn();
      const prompt = await chat.type("compress the  parser");
      expect(prompt).toMatch(/extract.*Focus: the parser$/);

      await chat.say(prompt);
      expect((await chat.use("extract", { ids: ["1"], distillation: [NOTE] })).results[0]).toContain(NOTE);
    });
  });

  describe("the marker guard", () => {
    async function afterDiscard(chat: Chat, ...earlier: ReturnType<typeof call>[]) {
      await chat.work(large("a"), large("b"), ...earlier);
      const { results } = await chat.use("discard", { ids: ["2"] });
      const guard = (added: string[], quoted: string[] = []) =>
        chat.app.driver
          .beforeTool(chat.id, "edit", {
            [host.pathArgument]: "a.ts",
            oldString: quoted.join("\n"),
            newString: added.join("\n"),
          })
          .catch(({ message }) => message);
      return { guard, marker: results[1] };
    }

    test("refuses a marker that was sent, even indented and after a restart, and names the way back", async () => {
      const chat = await startChat(host);
      const { guard, marker } = await afterDiscard(chat);
      await chat.app.restart();
      expect(await guard(["code", `  ${marker}\r`])).toMatch(/^Nothing was written.*recall 2/);
      expect(await guard(["[dcp #1]"])).toContain("without that line");
    });

    test("lets pass what was never sent, what only mentions a marker, and what a file holds already", async () => {
      const chat = await startChat(host);
      const { guard, marker } = await afterDiscard(chat, chat.read("doc.md", "[dcp #1]"));
      expect(await guard(["[dcp #70]", `// like ${marker}`, "[dcp #1]"])).toBeUndefined();
      expect(await guard([marker], [marker])).toBeUndefined();
    });

    test.skipIf(host.lacks?.outputSetting)("refuses the line that ends a page of recall", async () => {
      const chat = await startChat(host, { outputCap: { lines: 50, bytes: 51_200 } });
      const { guard } = await afterDiscard(chat);
      const { reply } = await chat.use("recall", { id: "2" });
      expect(await guard(reply.split("\n"))).toContain("[dcp recall: more");
    });
  });
});
