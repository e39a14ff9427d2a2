import { describe, expect, test, vi } from "vitest";
import { readStored, timingOf } from "../../../host-opencode/v2/history.ts";
import { readRequest } from "../../../host-opencode/v2/messages.ts";
import { Timeline } from "../../../host-opencode/v2/timeline.ts";
import { request2, rewriteAll, TOKENS, USAGE, v2 } from "../builders.ts";

const text = (text: string) => ({ type: "text", text });
const FILE = { type: "file", uri: "data:image/png;base64,AA", mime: "image/png" };
const ERROR = { type: "tool.execution", message: "boom" };
const read = async (messages: any[]) => readRequest({ messages }, () => ({ time: 0 })).messages;

async function rewritten(result: object, rewrite = {}) {
  const request = { messages: request2.step("a1", [["write", { path: "a", content: "x" }, result]]) };
  const original = request.messages;
  const copy = structuredClone(original);
  const { messages, apply } = readRequest(request, () => ({ time: 0 }));
  apply(rewriteAll(messages, rewrite));
  expect(original).toEqual(copy);
  return { input: request.messages[0].content[0].input, result: request.messages[1].content[0].result };
}

describe("reading", () => {
  test("joins calls with their results in order, even under one id", async () => {
    const [message] = await read(
      request2.step("a1", [
        ["read", {}, { type: "content", value: [text("image"), FILE] }],
        ["shell", {}, { type: "content", value: [text("out"), text("Exited with code 3")] }],
        ["shell", {}, { type: "text", value: "Exited with code 3" }],
        ["edit", {}, { type: "error", value: { error: ERROR, content: [] } }],
        ["web", {}, { type: "json", value: { hits: 1 } }],
      ]),
    );
    expect(message?.calls).toMatchObject([
      { result: "image", attachments: [FILE.uri], isFixed: false },
      { result: "out\nExited with code 3", status: "completed", exitCode: 3 },
      { exitCode: undefined },
      { result: "boom", status: "error" },
      { result: '{"hits":1}', isFixed: true },
    ]);
  });

  test("counts neither notices nor reminders as the user's messages, and knows a summary", async () => {
    const messages = await read([
      request2.user("u1", "<conversation-checkpoint>\nSummary"),
      request2.user("notice2", ""),
      { role: "system", content: [text("New instructions")] },
      { role: "user", content: [text("Reminder")] },
      request2.user("u3"),
    ]);
    expect(messages).toMatchObject([
      { id: "u1", isSummary: true },
      { id: "u3", isSummary: false },
    ]);
  });

  test("gives the same from stored history as from a request", async () => {
    const thought = { type: "reasoning", text: "hm" };
    const stored = v2.assistant("a1", [
      thought,
      v2.tool("read", { input: { path: "a" }, content: [text("1: a")] }),
      v2.tool("edit", { status: "error", error: ERROR }),
    ]);
    const sent = request2.step(
      "a1",
      [
        ["read", { path: "a" }, { type: "text", value: "1: a" }],
        ["edit", {}, { type: "error", value: { error: ERROR, content: [] } }],
      ],
      [thought],
    );
    expect([readStored(stored)]).toEqual(readRequest({ messages: sent }, () => timingOf(stored)).messages);
    expect(readStored(stored)).toMatchObject({ time: 1000, usage: USAGE, calls: [{}, {}] });
  });
});

describe("writing", () => {
  const withImage = { type: "content", value: [text("image"), FILE] };

  test("drops attachments and arguments only when told", async () => {
    expect(await rewritten(withImage)).toEqual({
      input: { path: "a", content: "x" },
      result: { type: "content", value: [text("[dcp]"), FILE] },
    });
    expect(await rewritten(withImage, { dropAttachments: true, omitArguments: ["content"] })).toEqual({
      input: { path: "a" },
      result: { type: "text", value: "[dcp]" },
    });
  });

  test("keeps an error an error", async () => {
    expect(
      (await rewritten({ type: "error", value: { error: ERROR, content: [text("part")] } })).result,
    ).toEqual({
      type: "error",
      value: { error: { ...ERROR, message: "[dcp]" }, content: [] },
    });
  });

  test("removes reasoning, leaves no message empty, and passes unknown parts on", async () => {
    const thought = () => ({ type: "reasoning", text: "hm" });
    const unknown = { type: "hologram" };
    const request = {
      messages: [...request2.step("a1", [], [thought()]), ...request2.step("a2", [], [thought(), unknown])],
    };
    const { messages, apply } = readRequest(request, () => ({ time: 0 }));
    apply({ ...rewriteAll([]), withoutReasoning: new Set(messages) });
    expect(request.messages).toEqual([{ id: "a2", role: "assistant", content: [unknown] }]);
  });
});

describe("times and usage", () => {
  const messages = [request2.user("u1"), ...request2.step("a2", [])];
  const step = { sessionID: "ses", assistantMessageID: "a3" };

  test("come from the stored history once, and then from events, even a late one", async () => {
    const load = vi.fn(async () => [v2.user("u1"), v2.assistant("a2", [])]);
    const timeline = new Timeline(load, () => expect.unreachable());
    expect((await timeline.of("ses", messages))("a2")).toMatchObject({ time: 2000, usage: USAGE });

    timeline.follow({
      type: "session.step.started",
      created: 1,
      data: { ...step, model: v2.model, started: 3000 },
    });
    const next = timeline.of("ses", [...messages, ...request2.step("a3", []), request2.user("u4")]);
    timeline.follow({ type: "session.step.ended", data: { ...step, tokens: TOKENS } });
    expect((await next)("a3")).toMatchObject({ time: 3000, usage: USAGE });
    expect(load).toHaveBeenCalledOnce();
  });

  test("make the cache look warm when OpenCode cannot say, and are not asked for again at once", async () => {
    const load = vi.fn(() => Promise.reject(new Error("down")));
    const onFailure = vi.fn();
    const timeline = new Timeline(load, onFailure);
    const before = Date.now();
    await timeline.of("ses", messages);
    expect((await timeline.of("ses", messages))("a2").time).toBeGreaterThanOrEqual(before);
    expect([load.mock.calls.length, onFailure.mock.calls.length]).toEqual([1, 1]);
  });
});

test("instructions that OpenCode loads in mid-turn start no new turn, and are sent as they are", async () => {
  const messages = [
    request2.user("u1"),
    ...request2.step("a2", [["read", { path: "api/a.ts" }, { type: "text", value: "text" }]]),
    request2.user("s3", "Instructions from: /repo/api/AGENTS.md\nUse tabs."),
  ];
  const request = { messages };
  const read = readRequest(request, () => ({ time: 0 }));
  read.apply({ ...rewriteAll([]), withoutReasoning: new Set() });

  expect(read.messages.map(({ id }) => id)).toEqual(["u1", "a2"]);
  expect(request.messages).toEqual(messages);
});
