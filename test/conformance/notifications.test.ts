import { describe, expect, test } from "vitest";
import { run, text } from "../kernel/chat.ts";
import { Chat, openChat, startChat } from "./chat.ts";
import { HOSTS } from "./hosts.ts";

/** What the user has seen by the turn's end. A command is answered after all that came before it. */
async function shownIn(chat: Chat) {
  await chat.type("list");
  return chat.app;
}

describe.each(HOSTS)("on $name", (host) => {
  async function afterAutomaticPrune(config: Record<string, unknown>, results = 2) {
    const chat = await startChat(host, { config });
    await chat.step(...Array.from({ length: results }, (_, n) => run(`job${n}`, { remove: true })));
    await chat.resume();
    return shownIn(chat);
  }

  describe("notifications", () => {
    test("a batch gets one toast, with each call and its reason", async () => {
      const { toasts, posted } = await afterAutomaticPrune({});
      expect(toasts).toEqual([
        expect.stringMatching(
          /^DCP pruned 2 results, [\d.]+K tokens\nWhy now: the cache expired\nMarked:\n {2}#1 .*job0\n {2}#2 /,
        ),
      ]);
      expect(posted).toEqual([]);
    });

    test("a large batch stays readable", async () => {
      const [toast] = (await afterAutomaticPrune({}, 40)).toasts;
      expect(toast.split("\n")).toHaveLength(9);
      expect(toast).toContain("35 more");
    });

    test("minimal is one line, chat goes to the transcript, and off is silent", async () => {
      const chat = await afterAutomaticPrune({ pruneNotification: "minimal", pruneNotificationType: "chat" });
      expect(chat.posted).toEqual([expect.stringMatching(/^DCP pruned 2 results, [\d.]+K tokens$/)]);
      const off = await afterAutomaticPrune({ pruneNotification: "off" });
      expect([...chat.toasts, ...off.toasts, ...off.posted]).toEqual([]);
    });

    test("shortened results are summed up once, at the end of the turn", async () => {
      const chat = await startChat(host);
      await chat.work(run("a"), run("a"), run("b"), run("b"));
      expect(chat.app.toasts).toEqual([]);
      await chat.endTurn();
      expect((await shownIn(chat)).toasts).toEqual([
        expect.stringMatching(/^DCP shortened 2 new results by [\d.]+K tokens$/),
      ]);
    });

    test.each([true, false])("showDistillation %s", async (showDistillation) => {
      const chat = await startChat(host, { config: { tools: { extract: { showDistillation } } } });
      await chat.work(run("a", {}, text("a", 800)));
      await chat.use("extract", { ids: ["1"], distillation: ["All \u001B[31mgreen\u001B[0m."] });
      expect((await shownIn(chat)).toasts[0].includes("Notes on #1: All green.")).toBe(showDistillation);
    });

    test("a problem is shown even when notifications are off", async () => {
      const chat = await startChat(host, { config: { pruneNotification: "off", debgu: true } });
      expect((await shownIn(chat)).toasts).toEqual([expect.stringContaining("debgu")]);
    });
  });

  describe.skipIf(host.lacks?.sidebar)("the sidebar", () => {
    test("follows each request from what the request has computed, and a watched session's commands", async () => {
      const chat = await startChat(host);
      const { panels, driver } = chat.app;
      await chat.work(run("a"));
      expect(panels.slice(1)).toMatchObject([
        {
          text: expect.stringMatching(
            /^Context +[\d.]+K of 1M \(0%\)\nSaved .*\nCache +warm\nWaiting +0 tokens$/,
          ),
          later: { afterMs: 300_000, text: expect.stringMatching(/Cache +cold/) },
        },
      ]);

      await chat.type("list");
      expect(panels).toHaveLength(2);
      await driver.openPanel(chat.id);
      await chat.type("sweep");
      await expect.poll(() => panels.at(-1)!.text).toMatch(/Waiting +[\d.]+K tokens/);
    });

    test("sends nothing for a session without messages, and the reason for one that is left alone", async () => {
      const empty = await openChat(host);
      const subagent = Object.assign(new Chat(empty.app), { isSubAgent: true });
      await subagent.say();
      for (const { id } of [empty, subagent]) await empty.app.driver.openPanel(id);
      expect(empty.app.panels).toMatchObject([{ text: expect.stringContaining("off in subagent sessions") }]);
    });
  });
});
