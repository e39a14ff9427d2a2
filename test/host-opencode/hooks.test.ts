import { describe, expect, test } from "vitest";
import plugin from "../../host-opencode/server.ts";
import { MODEL, v1 } from "./builders.ts";
import { fakeOpenCode1, fakeOpenCode2, TITLE_PROMPT, useHome } from "./fake-hosts.ts";

const FAILURES = {
  rejects: () => Promise.reject(new Error("down")),
  "never answers": () => new Promise<never>(() => {}),
};

describe.each([
  [1, fakeOpenCode1],
  [2, fakeOpenCode2],
])("on OpenCode %i", (_, start) => {
  async function readTwice(home: string) {
    const host = await start(home);
    await host.request(0);
    await host.request(1);
    const sent = await host.request(2);
    expect(sent.results[1].length).toBeLessThan(sent.results[0].length / 10);
    return { host, sent };
  }

  test("the session and the model are looked up once", async () => {
    const { host } = await readTwice(useHome());
    for (const lookup of host.lookups) expect(lookup).toHaveBeenCalledOnce();
  });

  test.each(Object.entries(FAILURES))(
    "when the API %s, a request repeats the last one",
    async (_, lookup) => {
      const home = useHome();
      const { host, sent } = await readTwice(home);
      await host.stop();

      const broken = await start(home, { lookup });
      expect(await broken.request(2)).toEqual(sent);
      expect((await broken.request(3)).results.slice(0, 2)).toEqual(sent.results);
      expect(broken.toasts).toEqual([expect.stringContaining("until OpenCode's API answers again")]);
      for (const call of broken.lookups) expect(call).toHaveBeenCalledOnce();
    },
  );

  test("messages of an unknown format fail no request, and are reported once", async () => {
    const host = await start(useHome());
    await host.sendJunk();
    await host.sendJunk();
    expect(host.toasts).toEqual([expect.stringContaining("could not prune a request")]);
  });

  test("nothing is registered when the plugin is switched off", async () => {
    const home = useHome();
    expect((await start(home, { options: { enabled: false } })).isRegistered).toBe(false);
    expect((await start(home)).isRegistered).toBe(true);
  });
});

describe("OpenCode 1", () => {
  const status = (type: string) => ({
    event: { type: "session.status", properties: { sessionID: "ses", status: { type } } },
  });
  const typeCommand = (hooks: any) =>
    expect(
      hooks["command.execute.before"]({ command: "dcp", sessionID: "ses", arguments: "" }, { parts: [] }),
    ).rejects.toMatchObject({ status: 204 });

  test("gives our system text to the agent, but not to the title request", async () => {
    const host = await fakeOpenCode1(useHome());
    expect((await host.request(0)).system).toEqual([expect.stringMatching(/^Agent\n\n./)]);
    expect(await host.system(TITLE_PROMPT)).toEqual([TITLE_PROMPT]);
  });

  test("an empty compaction request does not make the next request look like one", async () => {
    const { hooks, request } = await fakeOpenCode1(useHome());
    await request(1);
    await hooks["experimental.session.compacting"]({ sessionID: "ses" });
    await hooks["experimental.chat.messages.transform"]({}, { messages: [] });
    await hooks["chat.params"]({ sessionID: "ses", agent: "compaction" });
    expect((await request(2)).results[1]).toMatch(/^.{0,400}$/s);
  });

  test("a command's answer keeps the session's agent and model", async () => {
    const { hooks, client } = await fakeOpenCode1(useHome());
    await typeCommand(hooks);
    expect(client.session.prompt.mock.calls).toMatchObject([
      [{ body: { noReply: true, agent: "plan", model: MODEL, parts: [{ ignored: true }] } }],
    ]);
  });

  test("a command typed during a turn aborts nothing, and is answered when the turn ends", async () => {
    const { hooks, client } = await fakeOpenCode1(useHome());
    client.session.status.mockResolvedValue({ data: { ses: { type: "busy" } } });
    await hooks.event(status("busy"));
    await typeCommand(hooks);
    expect(client.session.prompt).not.toHaveBeenCalled();
    await hooks.event(status("idle"));
    expect(client.session.prompt).toHaveBeenCalledOnce();
    expect(client.session.abort).not.toHaveBeenCalled();
  });

  test("a command after an undo adds no message, which would rule out a redo", async () => {
    const { hooks, client, toasts } = await fakeOpenCode1(useHome());
    client.session.get.mockResolvedValue({ data: { id: "ses", revert: { messageID: "u1" } } });
    client.session.messages.mockResolvedValue({ data: [v1.user("u1")] });
    await typeCommand(hooks);
    expect(client.session.prompt).not.toHaveBeenCalled();
    expect(toasts).toHaveLength(1);
  });

  test("is reported when it never offers a request for editing", async () => {
    const { hooks, toasts } = await fakeOpenCode1(useHome());
    await hooks["chat.params"]({ sessionID: "ses", agent: "title" });
    expect(toasts).toEqual([]);
    await hooks["chat.params"]({ sessionID: "ses", agent: "build" });
    expect(toasts).toEqual([expect.stringContaining("this version of OpenCode")]);
  });

  test("may call setup too, to no effect", async () => {
    expect(await plugin.setup({})).toBeUndefined();
  });
});

test("a later OpenCode is reported", async () => {
  const { toasts } = await fakeOpenCode2(useHome(), { version: "3.0.1" });
  expect(toasts).toEqual([expect.stringContaining("not 3.0.1")]);
});
