import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  BOUND_OPUS,
  type Chat,
  expectPrefix,
  isPointer,
  isRemoved,
  read,
  run,
  startChat,
  text,
} from "./chat.ts";

describe("a fork", () => {
  test("begins with its parent's bytes, also after a restart", async () => {
    const chat = await startChat();
    await chat.step(read("a.ts"), run("one", { remove: true }));
    await chat.step(read("a.ts"));
    const parent = await chat.resume();
    expect([isRemoved(parent.results[1]), isPointer(parent.results[2])]).toEqual([true, true]);
    await chat.app.restart();
    expect(await chat.fork().send()).toEqual(parent);
  });

  test("inherits only what it shares, and reuses no handle", async () => {
    const chat = await startChat();
    const shared = await chat.step(read("a.ts"));
    await chat.step(read("b.ts"));
    const fork = chat.fork(2);
    expectPrefix(await fork.say("Try something else."), shared);
    expect((await fork.step(read("c.ts"))).results[1]).toMatch(/\[dcp #3\]$/);
  });

  test("finds its parent after a compaction", async () => {
    const chat = await startChat();
    await chat.step(read("a.ts"));
    await chat.step(read("b.ts"));
    await chat.step(read("b.ts"));
    chat.compact(2);
    const parent = await chat.say();
    expect(parent.results[1]).toSatisfy(isPointer);
    expect(await chat.fork().send()).toEqual(parent);
  });

  test("keeps out the reasoning that its parent dropped, and no other", async () => {
    const chat = await startChat({}, { model: BOUND_OPUS, thinks: true });
    await chat.step(run("one", { remove: true }));
    await chat.step(run("two"));
    await chat.resume();
    const parent = await chat.step(run("three"));
    expect(parent.reasoning).toHaveLength(2);
    expect(await chat.fork().send()).toEqual(parent);
  });

  test("gives up all bound reasoning when it cannot tell which message lost its own", async () => {
    const chat = await startChat({}, { model: BOUND_OPUS, thinks: true });
    const finish = () => chat.add("assistant", { texts: ["Done."], reasoning: [""] });
    await chat.step(run("one", { remove: true }));
    finish().app.pause();
    await chat.say();
    await finish().say();
    expect((await chat.step(run("two"))).reasoning).toEqual(["thought 2", "", "thought 7"]);
    expect((await chat.fork().resume()).reasoning).toEqual([]);
  });

  test("does not affect its parent", async () => {
    const chat = await startChat();
    const before = await chat.step(run("one", { remove: true }));
    const fork = chat.fork();
    const { now } = chat.app;
    expect((await fork.resume()).results[0]).toSatisfy(isRemoved);
    chat.app.now = now;
    expect((await chat.send("project")).blocks).toEqual(before.blocks);
  });
});

describe("an undo", () => {
  test("brings back a result that an undone call had superseded", async () => {
    const chat = await startChat();
    await chat.step(run("make", {}, text("before")));
    await chat.resume();
    await chat.step(run("make", {}, text("after")));
    expect((await chat.resume()).results[0]).toSatisfy(isRemoved);

    chat.messages.length = 3;
    expect((await chat.say()).results).toEqual([expect.stringContaining(text("before"))]);
  });

  test("leaves the rest as it was sent, and frees no handle", async () => {
    const chat = await startChat();
    const before = await chat.step(read("a.ts"));
    await chat.step(read("b.ts"));
    chat.messages.length = 2;
    expectPrefix(await chat.say(), before);
    expect((await chat.step(read("b.ts"))).results[1]).toBe(`${read("b.ts").result}\n[dcp #3]`);
  });
});

describe("a branch of a tree", () => {
  /** Moves to a point in the history, and gives the way back. */
  function leave(chat: Chat, length: number) {
    const { messages } = chat;
    chat.messages = messages.slice(0, length);
    return () => Object.assign(chat, { messages });
  }
  const finish = (chat: Chat) => chat.add("assistant", { texts: ["Done."] });
  const conversationOf = ({ id: sessionId, model, messages }: Chat) => ({ sessionId, model, messages });

  test.each(["as it runs", "after a restart", "after its ledger was written anew"])(
    "has its own edits and reasoning again %s",
    async (when) => {
      const chat = await startChat({}, { model: BOUND_OPUS, thinks: true });
      await chat.step(run("make", {}, text("before")), run("lint", {}, text("clean")));
      await chat.resume();
      await chat.step(run("make", {}, text("after")));
      await chat.resume();
      const first = await chat.step(run("one"));
      const backToFirst = leave(finish(chat), 3);

      await chat.say("Another way.");
      await chat.step(run("lint", {}, text("dirty")));
      await chat.resume();
      const second = await chat.step(run("two"));
      expect([first, second].map(({ results }) => results.slice(0, 2).map(isRemoved))).toEqual([
        [true, false],
        [false, true],
      ]);
      if (when.endsWith("anew")) {
        rmSync(chat.ledgerFile);
        await chat.send();
      }
      if (when.startsWith("after")) await chat.app.restart();

      const backToSecond = leave(finish(chat), 0);
      expectPrefix(await backToFirst().say(), first);
      expectPrefix(await backToSecond().say(), second);
    },
  );

  test("starts from the branch that it leaves, not from the one that the user was on", async () => {
    const chat = await startChat();
    await chat.step(run("big"));
    await finish(chat).say();
    const first = await chat.step(run("one"));
    await finish(chat).say();
    const back = leave(chat, 3);
    await chat.app.kernel.steering.sweep(conversationOf(chat), 1);
    expect((await chat.say()).results[0]).toSatisfy(isRemoved);

    leave(back(), 6);
    expectPrefix(await chat.say("A third way."), first);
  });

  test("keeps its reply's reasoning legal when a prompt took the reply's place", async () => {
    const chat = await startChat({}, { model: BOUND_OPUS, thinks: true });
    await chat.step(run("one", { remove: true }));
    const first = await chat.step(run("two"));
    const back = leave(finish(chat), 3);
    const { now } = chat.app;
    chat.app.pause();
    expect((await chat.say()).results[0]).toSatisfy(isRemoved);
    chat.app.now = now;
    const again = await back().say();
    expectPrefix(again, first);
    expect(again.reasoning).toHaveLength(3);
  });

  test("carries only its own prompts over a compaction", async () => {
    const chat = await startChat({ canFold: true });
    async function compactAfter(words: string) {
      await finish(chat).say(words);
      await finish(chat).send("beforeCompaction");
      chat.compact(1);
      return (await chat.say()).notes.join().match(/Only \w+/g);
    }
    await chat.step(run("one"));
    const shared = [...chat.messages];
    expect(await compactAfter("Only first")).toEqual(["Only first"]);
    const back = leave(chat, 0);
    chat.messages = shared;
    expect(await compactAfter("Only second")).toEqual(["Only second"]);
    await finish(back()).say();
    expect(await compactAfter("Only again")).toEqual(["Only first", "Only again"]);
  });

  test("that was left too long ago gives up its bound reasoning", async () => {
    const chat = await startChat({}, { model: BOUND_OPUS, thinks: true });
    await finish(chat).say();
    await chat.step(run("one"));
    const back = leave(finish(chat), 2);
    for (let count = 0; count <= 16; count++) {
      chat.messages.length = 2;
      await chat.say();
    }
    expect((await back().say()).reasoning).toEqual([]);
  });

  test("is not begun by a message that another plugin adds to each request", async () => {
    const chat = await startChat();
    async function withReminder() {
      const sent = await chat.say("A reminder.");
      chat.messages.pop();
      return sent.results;
    }
    await chat.step(run("one", { remove: true }));
    finish(chat).app.pause();
    expect((await withReminder())[0]).toSatisfy(isRemoved);
    finish(chat);
    expect((await withReminder())[0]).toSatisfy(isRemoved);
  });

  test("keeps a sweep that saw the history just before it grew", async () => {
    const chat = await startChat();
    await chat.step(run("one"));
    await chat.step(run("two"));
    const outdated = structuredClone(conversationOf(chat));
    await chat.step(run("three"));
    await chat.app.kernel.steering.sweep(outdated, 2);
    expect((await chat.step(run("four"))).results[0]).toSatisfy(isRemoved);
  });
});
