import { expect, test, vi } from "vitest";
import plugin from "../../../host-opencode/server.ts";
import { openChat, type AppOptions } from "../../conformance/chat.ts";
import { MODEL } from "../builders.ts";
import { openCode1, TITLE_PROMPT } from "./driver.ts";

async function open(options?: AppOptions) {
  const chat = await openChat(openCode1, options);
  const { app, id: sessionID } = chat;
  const driver: any = app.driver;
  const prompt = vi.spyOn(driver.client.session, "prompt");
  const typeCommand = (args = "") =>
    expect(
      driver.hooks["command.execute.before"]({ command: "dcp", sessionID, arguments: args }, { parts: [] }),
    ).rejects.toMatchObject({ status: 204 });
  return { ...driver, chat, app, sessionID, prompt, typeCommand };
}

test("messages of an unknown format fail no request, and are reported once", async () => {
  const { hooks, app, sessionID } = await open();
  for (let requests = 0; requests < 2; requests++)
    await hooks["experimental.chat.messages.transform"]({}, { messages: [{ info: { sessionID } }] });
  expect(app.toasts).toEqual([expect.stringContaining("could not prune a request")]);
});

test("nothing is registered when the plugin is switched off", async () => {
  expect((await open({ config: { enabled: false } })).hooks).toEqual({});
});

test("the agent gets our system text, but the title request does not", async () => {
  const { chat, system, sessionID } = await open();
  await chat.say();
  expect(await system(sessionID, "Agent")).toEqual([expect.stringMatching(/^Agent\n\n./)]);
  expect(await system(sessionID, TITLE_PROMPT)).toEqual([TITLE_PROMPT]);
});

test("an empty compaction request does not make the next request look like one", async () => {
  const { chat, hooks, sessionID } = await open();
  await chat.say();
  await chat.step(chat.read("a.ts"));
  await hooks["experimental.session.compacting"]({ sessionID });
  await hooks["experimental.chat.messages.transform"]({}, { messages: [] });
  await hooks["chat.params"]({ sessionID, agent: "compaction" });
  expect((await chat.step(chat.read("a.ts"))).results[1]).toMatch(/^.{0,400}$/s);
});

test("a command's answer keeps the session's agent and model", async () => {
  const { prompt, typeCommand } = await open();
  await typeCommand();
  expect(prompt.mock.calls).toMatchObject([
    [{ body: { noReply: true, agent: "plan", model: MODEL, parts: [{ ignored: true }] } }],
  ]);
});

test("a command typed during a turn aborts nothing, and is answered when the turn ends", async () => {
  const { client, prompt, sessionID, setStatus, typeCommand } = await open();
  const abort = vi.spyOn(client.session, "abort");
  await setStatus(sessionID, "busy");
  await typeCommand();
  expect(prompt).not.toHaveBeenCalled();
  await setStatus(sessionID, "idle");
  expect(prompt).toHaveBeenCalledOnce();
  expect(abort).not.toHaveBeenCalled();
});

test("a notice that the next prompt overtakes waits for that turn's end, and does not prolong it", async () => {
  const { hooks, prompt, sessionID, setStatus, typeCommand } = await open();
  const stored: string[] = [];
  let prompting: Promise<void> | undefined;
  prompt.mockImplementation(async ({ body }: any) => {
    prompting ??= hooks["chat.message"]({ sessionID }, { parts: [{ type: "text", text: "Next" }] });
    await hooks["chat.message"]({ sessionID }, body);
    stored.push(body.parts[0].text);
    return { data: {} };
  });

  await setStatus(sessionID, "busy");
  await typeCommand("nonsense");
  await setStatus(sessionID, "idle");
  await prompting;
  await setStatus(sessionID, "busy");
  expect(stored).toEqual([]);

  await setStatus(sessionID, "idle");
  expect(stored).toEqual([expect.stringContaining("There is no /dcp nonsense.")]);
});

test("a command after an undo adds no message, which would rule out a redo", async () => {
  const { app, chat, client, prompt, sessionID, typeCommand } = await open();
  const revert = { messageID: chat.add("user", { text: "Go" }).id };
  vi.spyOn(client.session, "get").mockResolvedValue({ data: { id: sessionID, revert } });
  await typeCommand();
  expect(prompt).not.toHaveBeenCalled();
  expect(app.toasts).toHaveLength(1);
});

test("an OpenCode that never offers a request for editing is reported", async () => {
  const { app, hooks, sessionID } = await open();
  await hooks["chat.params"]({ sessionID, agent: "title" });
  expect(app.toasts).toEqual([]);
  await hooks["chat.params"]({ sessionID, agent: "build" });
  expect(app.toasts).toEqual([expect.stringContaining("this version of OpenCode")]);
});

test("OpenCode 1 may call setup too, to no effect", async () => {
  expect(await plugin.setup({})).toBeUndefined();
});
