import { describe, expect, test } from "vitest";
import { openChat, startChat } from "./chat.ts";
import { HOSTS } from "./hosts.ts";

const FAILURES = {
  rejects: () => Promise.reject(new Error("down")),
  "never answers": () => new Promise<never>(() => {}),
};

describe.each(HOSTS)("on $name", (host) => {
  async function readTwice() {
    const chat = await startChat(host);
    await chat.step(chat.read("a.ts"));
    const sent = await chat.step(chat.read("a.ts"));
    expect(sent.results[1].length).toBeLessThan(sent.results[0].length / 10);
    return { chat, sent };
  }

  function expectNoRepeat(questions: string[]) {
    expect(questions).not.toEqual([]);
    expect(questions).toEqual([...new Set(questions)]);
  }

  const remoteTest = test.skipIf(host.lacks?.remoteApi);

  remoteTest("the session and the model are looked up once", async () => {
    expectNoRepeat((await readTwice()).chat.app.questions);
  });

  remoteTest.each(Object.entries(FAILURES))(
    "when the API %s, a request repeats the last one",
    async (_, failure) => {
      const { chat, sent } = await readTwice();
      const app = Object.assign(chat.app, { failure, questions: [] });
      await app.restart();

      expect(await chat.send()).toEqual(sent);
      expect((await chat.step(chat.read("a.ts"))).results.slice(0, 2)).toEqual(sent.results);
      expect(app.toasts).toEqual([expect.stringMatching(/until \w+'s API answers again/)]);
      expectNoRepeat(app.questions);
    },
  );

  test("a plugin that is switched off adds nothing and changes nothing", async () => {
    expect((await (await openChat(host)).say()).opening).toContain("[dcp");
    const chat = await startChat(host, { config: { enabled: false } });
    const { opening, blocks, whole } = await chat.step(chat.read("a.ts"), chat.read("a.ts"));
    expect([opening, blocks, chat.app.questions]).toEqual(["", whole, []]);
  });
});
