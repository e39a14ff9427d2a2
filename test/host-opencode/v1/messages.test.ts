import { describe, expect, test } from "vitest";
import { newestPrompt, sinceCompaction } from "../../../host-opencode/v1/history.ts";
import { readRequest } from "../../../host-opencode/v1/messages.ts";
import { rewriteAll, USAGE, v1 } from "../builders.ts";

const IMAGE = { type: "file", mime: "image/png", url: "data:image/png;base64,AA" };
const REASONING = { type: "reasoning", text: "hm" };
const callOf = async (part: object) => readRequest([v1.assistant("a1", [part])]).messages[0]!.calls[0];

async function rewritten(part: object, rewrite = {}) {
  const stored = [v1.assistant("a1", [part])];
  const request = readRequest(stored);
  request.apply(rewriteAll(request.messages, rewrite));
  return stored[0].parts[1].state;
}

describe("reading", () => {
  test("gives words, attachments, time, model and usage", async () => {
    const { messages } = readRequest([
      v1.user("u1", [v1.text("Go"), IMAGE, { type: "file", mime: "text/plain" }]),
      v1.assistant("a2", [REASONING, v1.text("Yes"), { type: "hologram" }]),
    ]);
    expect(messages).toMatchObject([
      { id: "u1", role: "user", time: 1000, texts: ["Go"], calls: [{ tool: "attachment" }] },
      { texts: ["Yes"], reasoning: ["hm"], usage: USAGE, model: { modelId: "claude-sonnet-4-5" } },
    ]);
  });

  test("leaves out what the provider never gets", async () => {
    const aborted = { error: { name: "MessageAbortedError" } };
    const { messages } = readRequest([
      v1.user("notice1", [v1.text("Pruned", { ignored: true })]),
      v1.assistant("failed2", [v1.text("Half")], { error: { name: "APIError" } }),
      v1.assistant("thought3", [REASONING], aborted),
      v1.assistant("empty4", []),
      v1.assistant("aborted5", [v1.text("Half")], aborted),
      v1.assistant("aborted6", [REASONING, { type: "step-finish" }], aborted),
    ]);
    expect(messages.map(({ id }) => id)).toEqual(["aborted5", "aborted6"]);
  });

  test.each([
    [
      { output: "out", metadata: { exit: 2 } },
      { result: "out", status: "completed", exitCode: 2, isFixed: false },
    ],
    [{ output: "timed out", metadata: { exit: null } }, { exitCode: 1 }],
    [
      { status: "error", error: "boom" },
      { result: "boom", status: "error" },
    ],
    [
      { status: "error", error: "Aborted", metadata: { interrupted: true, output: "part" } },
      { result: "part" },
    ],
    [{ status: "running" }, { result: "[Tool execution was interrupted]", isFixed: true }],
    [{ output: "", attachments: [IMAGE] }, { attachments: [IMAGE.url] }],
    [
      { output: "out", attachments: [IMAGE], time: { compacted: 1 } },
      { result: "[Old tool result content cleared]", attachments: [], isFixed: true },
    ],
  ])("takes a call in state %j as the model gets it", async (state, expected) => {
    expect(await callOf(v1.tool("bash", state))).toMatchObject(expected);
  });

  test("cannot edit what the provider ran", async () => {
    expect(
      (await callOf(v1.tool("web", { output: "" }, { metadata: { providerExecuted: true } })))?.isFixed,
    ).toBe(true);
  });
});

describe("writing", () => {
  test("puts the text where OpenCode takes it from", async () => {
    expect(await rewritten(v1.tool("bash", { output: "out" }))).toMatchObject({ output: "[dcp]" });
    expect(await rewritten(v1.tool("bash", { status: "error", error: "boom" }))).toMatchObject({
      error: "[dcp]",
    });
    const interrupted = {
      status: "error",
      error: "Aborted",
      metadata: { interrupted: true, output: "part" },
    };
    expect((await rewritten(v1.tool("bash", interrupted))).metadata).toEqual({
      interrupted: true,
      output: "[dcp]",
    });
  });

  test("drops attachments and arguments only when told", async () => {
    const part = () =>
      v1.tool("write", { input: { filePath: "a", content: "x" }, output: "", attachments: [IMAGE] });
    expect(await rewritten(part())).toMatchObject({ attachments: [IMAGE], input: { content: "x" } });
    const state = await rewritten(part(), { dropAttachments: true, omitArguments: ["content"] });
    expect([state.attachments, state.input]).toEqual([[], { filePath: "a" }]);
  });

  test("tells calls with one id apart, and passes unknown parts on", async () => {
    const calls = [v1.tool("bash", { output: "first" }), v1.tool("bash", { output: "second" })];
    const stored = [v1.assistant("a1", [REASONING, calls[0], { type: "hologram" }, calls[1]])];
    const { messages, apply } = readRequest(stored);
    apply({ ...rewriteAll([{ calls: [messages[0]!.calls[1]] }]), withoutReasoning: new Set(messages) });
    expect(stored[0].parts.map((part: any) => part.state?.output ?? part.type)).toEqual([
      "step-start",
      "first",
      "hologram",
      "[dcp]",
    ]);
  });
});

describe("after a compaction", () => {
  const before = [v1.user("u1"), v1.assistant("a2", []), v1.user("u3"), v1.assistant("a4", [])];
  const ids = (stored: any[]) => sinceCompaction(stored).map(({ info }) => info.id);

  test("the summary comes first, then the kept tail, then the rest", () => {
    expect(ids([...before, ...v1.compaction("u5", "a6", "u3"), v1.user("u7")])).toEqual([
      "u5",
      "a6",
      "u3",
      "a4",
      "u7",
    ]);
    expect(ids([...before, ...v1.compaction("u5", "a6")])).toEqual(["u5", "a6"]);
  });

  test("a summary that failed changes nothing", () => {
    const [question, summary] = v1.compaction("u5", "a6");
    summary.info.error = { name: "APIError" };
    expect(ids([...before, question, summary])).toHaveLength(6);
  });

  test("the newest prompt is not the last in the list", () => {
    expect(newestPrompt(sinceCompaction([...before, ...v1.compaction("u5", "a6", "u3")]))?.id).toBe("u5");
  });
});
