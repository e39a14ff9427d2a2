import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { HistoryLoader } from "../../../host-opencode/v2/history-loader.ts";
import { readStored } from "../../../host-opencode/v2/history.ts";
import { TOKENS, v2 } from "../builders.ts";

const words = [
  { type: "reasoning", text: "Hm." },
  { type: "text", text: "Done." },
];
const STORED = [v2.user("u1"), v2.assistant("a2", words)];
const WHOLE = STORED.map((message) => readStored(message)!);

/** A session whose request has gone out, and whose answer has come as events. */
function answered() {
  const loadStored = vi.fn(async () => structuredClone(STORED));
  const loader = new HistoryLoader(loadStored, () => WHOLE);
  const publish = (type: string, data = {}) =>
    loader.follow({
      type: `session.${type}`,
      created: 2000,
      data: { sessionID: "ses", assistantMessageID: "a2", ...data },
    } as any);
  loader.expectRequest("ses")(WHOLE.slice(0, 1));
  publish("step.started", { model: v2.model });
  for (const { type, text } of words)
    for (const stage of ["started", "delta", "ended"]) publish(`${type}.${stage}`, { text });
  publish("step.ended", { tokens: TOKENS });
  publish("execution.succeeded");
  return { loader, loadStored, publish, load: (session = {}) => loader.load("ses", session) };
}

test("the latest request and the events of its answer give what OpenCode has stored, without asking", async () => {
  const { load, loadStored, publish } = answered();
  publish("inbox.enqueued");
  publish("shell.ended", { sessionID: "another" });
  expect(await load()).toEqual(WHOLE);
  expect(loadStored).not.toHaveBeenCalled();
});

test.each([
  ["tool.success", {}],
  ["step.failed", {}],
  ["compaction.ended", {}],
  ["revert.committed", {}],
  ["inbox.delivered", {}],
  ["something.new", {}],
  ["step.started", { assistantMessageID: "a3", model: v2.model }],
  ["text.ended", { assistantMessageID: "a3", text: "More" }],
])("after session.%s OpenCode is asked, once", async (type, data) => {
  const { load, loadStored, publish } = answered();
  publish(type, data);
  expect([await load(), await load()]).toEqual([WHOLE, WHOLE]);
  expect(loadStored).toHaveBeenCalledOnce();
});

test("a history that changed while it loaded is not kept", async () => {
  const { load, loadStored, publish } = answered();
  publish("tool.success");
  const loading = load();
  publish("tool.success");
  await loading;
  await load();
  expect(loadStored).toHaveBeenCalledTimes(2);
});

test.each([
  ["inbox.delivered", 0],
  ["execution.interrupted", 1],
])("session.%s during a prune leads to %i loads", async (type, loads) => {
  const { load, loader, loadStored, publish } = answered();
  const remember = loader.expectRequest("ses");
  publish(type);
  remember(WHOLE);
  await load();
  expect(loadStored).toHaveBeenCalledTimes(loads);
});

test("a turn in another process is noticed, and nothing is kept while it runs", async () => {
  const { load, loadStored } = answered();
  await setTimeout(2);
  const time = { busy: Date.now(), idle: 0 };
  await load({ time });
  await load({ time });
  expect(loadStored).toHaveBeenCalledTimes(2);
});

test("an undo hides its messages until the redo", async () => {
  const { load } = answered();
  expect(await load({ revert: { messageID: "a2" } })).toEqual(WHOLE.slice(0, 1));
  expect(await load()).toEqual(WHOLE);
});
