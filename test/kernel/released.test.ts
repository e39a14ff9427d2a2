/** Steps whose text has left memory, against a kernel that has just read the same history and holds all of it. */
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { ReleasedBatch } from "../../kernel/conversation/released.ts";
import type { Conversation, Kernel } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { App, call, Chat, read, run, scratch, SONNET, text, type AppOptions } from "./chat.ts";

vi.mock(import("../../kernel/memory-limits.ts"), async (original) => ({
  ...(await original()),
  FOLDED_CHARACTERS: 30_000 as never,
}));

const OPTIONS: AppOptions = { strategies: BUILT_IN_STRATEGIES, canFold: true };
const CAP = { lines: 2000, bytes: 50_000 };

/** Three calls in each, so task 1 has the handles 4 to 6. */
async function tasks(chat: Chat, first: number, count: number) {
  for (let task = first; task < first + count; task++) {
    await chat.step(read(`lib${task}.ts`), run(`dump${task}`, {}, text(`dump${task}`, 200)));
    await chat.step(call("edit", { filePath: `lib${task - 1}.ts` }, "Edit applied successfully."));
    await chat.resume();
  }
}

async function start() {
  const chat = new Chat(new App(OPTIONS));
  chat.model = { ...SONNET, inputLimit: 200_000 };
  await chat.say("Rule: never touch vendor/.");
  await tasks(chat, 0, 20);
  // This waits for the release that follows a request.
  await chat.app.kernel.reports.stats(chat.id);
  return chat;
}

function restartedCopyOf({ app, id, model, messages }: Chat) {
  const dataDirectory = scratch();
  cpSync(app.dataDirectory, dataDirectory, { recursive: true });
  const copy = new App({ ...OPTIONS, dataDirectory });
  copy.now = app.now;
  return Object.assign(new Chat(copy, id), { model, messages });
}

test("text that was folded long ago leaves memory for a private file, which is written again if it is lost", async () => {
  const chat = await start();
  const held = JSON.stringify(chat.app.kernel.latestMessages(chat.id));
  expect([held.includes("dump0_7 "), held.includes("dump19_7 ")]).toEqual([false, true]);
  const originals = join(dirname(chat.ledgerFile), "originals");
  expect(statSync(originals).mode & 0o077).toBe(0);

  rmSync(originals);
  await chat.send();
  await expect.poll(() => readFileSync(originals, "utf8")).toContain("dump0_7 ");
});

test("a session that is deleted before its text is written leaves no file", async () => {
  const { app, model, messages } = await start();
  const dataDirectory = scratch();
  const chat = Object.assign(new Chat(new App({ ...OPTIONS, dataDirectory })), { model, messages });
  chat.app.now = app.now + 1e9;
  const { kernel } = chat.app;
  await Promise.all([chat.send(), setImmediate().then(() => kernel.forget(chat.id))]);
  await kernel.dispose();
  expect(readdirSync(join(dataDirectory, "sessions"))).toEqual([]);
});

test("requests, the sidebar and the lists unpack none of it", async () => {
  const chat = await start();
  const unpack = vi.spyOn(ReleasedBatch.prototype, "contentOf");
  await tasks(chat, 20, 4);
  const { kernel } = chat.app;
  const conversation = { sessionId: chat.id, model: chat.model, messages: kernel.latestMessages(chat.id)! };
  for (const report of ["gauge", "list", "context"] as const) await kernel.reports[report](conversation);
  expect(unpack).not.toHaveBeenCalled();
  await kernel.reports.call(conversation, "1");
  expect(unpack).toHaveBeenCalled();
  unpack.mockRestore();
});

describe("it makes no difference to", () => {
  test.each<[string, (kernel: Kernel, conversation: Conversation) => Promise<unknown>]>([
    ["recall", ({ recall }, { sessionId }) => recall.read(sessionId, { id: 4 }, CAP)],
    [
      "a search",
      ({ recall }, { sessionId }) => recall.read(sessionId, { pattern: "(lib|dump)[1-3](ts)?_7 " }, CAP),
    ],
    ["the view of a call", ({ reports }, conversation) => reports.call(conversation, "5")],
    ["the list", ({ reports }, conversation) => reports.list(conversation)],
    ["a sweep of the latest calls", ({ steering }, conversation) => steering.sweep(conversation, 40)],
    [
      "the views after a restore",
      async ({ steering, reports }, conversation) => [
        await steering.pin(conversation, ["4"]),
        await reports.call(conversation, "4"),
        await reports.call(conversation, "5"),
        await reports.gauge(conversation),
      ],
    ],
    ["a restore", ({ steering }, conversation) => steering.pin(conversation, ["4-6"])],
    ["a pinned file", ({ steering }, conversation) => steering.pin(conversation, [], ["lib2.ts"])],
  ])("%s, or to the request after it", async (_, act) => {
    const chat = await start();
    const copy = restartedCopyOf(chat);
    const outcomeIn = async (each: Chat, messages = each.app.kernel.latestMessages(each.id)!) => {
      const { kernel } = each.app;
      const conversation = { sessionId: each.id, model: each.model, messages };
      await kernel.reports.gauge(conversation);
      return [await act(kernel, conversation), await kernel.reports.list(conversation), await each.send()];
    };
    expect(await outcomeIn(chat)).toEqual(await outcomeIn(copy, copy.messages));
  });

  test("an undo right after a restore", async () => {
    const chat = await start();
    const { kernel } = chat.app;
    const conversation = { sessionId: chat.id, model: chat.model, messages: kernel.latestMessages(chat.id)! };
    await kernel.steering.pin(conversation, ["2"]);
    await kernel.reports.gauge(conversation);
    chat.messages = chat.messages.slice(0, -12);
    expect((await chat.send()).results.join()).toContain(text("dump0", 200));
  });

  test("a file that is pinned between an undo and its redo", async () => {
    const chat = await start();
    const undone = { sessionId: chat.id, model: chat.model, messages: chat.messages.slice(0, 9) };
    await chat.app.kernel.steering.pin(undone, [], ["lib5.ts"]);
    await chat.app.kernel.reports.gauge(undone);
    expect((await chat.send()).results.join()).toContain(read("lib5.ts").result);
  });

  test("a compaction", async () => {
    const chat = await start();
    await chat.send("beforeCompaction");
    chat.compact(0);
    await chat.say();
    const { text: found } = await chat.app.kernel.recall.read(chat.id, { pattern: "lib1ts_7 " }, CAP);
    expect(found).toContain("#4 read lib1.ts (#9 has changed the file since)");
  });
});
