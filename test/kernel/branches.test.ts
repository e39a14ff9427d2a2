import { describe, expect, test } from "vitest";
import { BOUND_OPUS, expectPrefix, isPointer, isRemoved, read, run, startChat, text } from "./chat.ts";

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
