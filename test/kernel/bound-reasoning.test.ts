import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { BOUND_OPUS, expectPrefix, isRemoved, run, SONNET, startChat, type AppOptions } from "./chat.ts";

async function thinkingChat(model = BOUND_OPUS, options: AppOptions = {}) {
  const chat = await startChat(options, { model, thinks: true });
  await chat.step(run("one"));
  await chat.step(run("two", { remove: true }));
  await chat.step(run("three"));
  return chat;
}

test("a prune drops the bound reasoning after the edit for good, and keeps what is before and what comes later", async () => {
  const chat = await thinkingChat();
  const pruned = await chat.resume();
  expect(pruned.results[1]).toSatisfy(isRemoved);
  expect(pruned.reasoning).toEqual(["thought 2", "thought 3"]);
  await chat.app.restart();
  const later = await chat.step(run("four"));
  expectPrefix(later, pruned);
  expect(later.reasoning).toEqual(["thought 2", "thought 3", "thought 7"]);
});

test("the open turn's reasoning is not given up for a saving, even with a cold cache", async () => {
  const chat = await thinkingChat();
  const before = await chat.send();
  chat.app.pause();
  expect(await chat.send()).toEqual(before);
});

test("reasoning that is not bound always stays", async () => {
  const pruned = await (await thinkingChat(SONNET)).resume();
  expect(pruned.results[1]).toSatisfy(isRemoved);
  expect(pruned.reasoning).toHaveLength(4);
});

test("a prune under another model drops it too, since the user may switch back", async () => {
  const chat = await thinkingChat();
  chat.add("assistant", { texts: ["Done."] }).model = SONNET;
  const pruned = await chat.say();
  expect(pruned.results[1]).toSatisfy(isRemoved);
  expect(pruned.reasoning).toEqual(["thought 2", "thought 3"]);
});

test("all of it goes when the ledger is lost", async () => {
  const chat = await thinkingChat();
  await chat.app.restart();
  rmSync(chat.ledgerFile);
  expect((await chat.resume()).reasoning).toEqual([]);
});

test("all of it goes when requests went out without us", async () => {
  const chat = await thinkingChat();
  chat.add("assistant", { calls: [run("four")] });
  expect((await chat.resume()).reasoning).toEqual([]);
});

test("all of it goes when a release changes our system text", async () => {
  const chat = await thinkingChat(BOUND_OPUS, { prompt: "old" });
  await chat.app.restart({ prompt: "new" });
  expect((await chat.resume()).reasoning).toEqual([]);
});

test("what a compaction kept of it goes", async () => {
  const chat = await thinkingChat();
  chat.compact(1);
  expect((await chat.say()).reasoning).toEqual([]);
});

test("all of it goes in a fork whose first call has a twin that opens the compacted history", async () => {
  const chat = await startChat({}, { model: BOUND_OPUS, thinks: true });
  await chat.step(run("one"), run("two"));
  await chat.resume();
  const fork = chat.fork();
  await chat.step(run("one"));
  chat.add("assistant", { texts: ["Done."] }).compact(2);
  await chat.say();
  expect((await fork.send()).reasoning).toEqual([]);
});
