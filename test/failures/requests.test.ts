/** What a provider gets from each adapter when every result has been removed. */
import { describe, expect, test } from "vitest";
import { readRequest as readRequest1 } from "../../host-opencode/v1/messages.ts";
import { readRequest as readRequest2 } from "../../host-opencode/v2/messages.ts";
import { request2, rewriteAll, v1 } from "../host-opencode/builders.ts";

const SIGNED = { google: { thoughtSignature: "c2lnbmVk" } };
const REMOVAL = { omitArguments: ["content"], dropAttachments: true };
const input = { path: "a.ts", content: "text" };

/** The blocks before and after, each with its message's role. */
async function pruneOpenCode1() {
  const tool = (callID: string) => v1.tool("write", { input, output: "old" }, { callID, metadata: SIGNED });
  const thought = { type: "reasoning", text: "Hm.", metadata: SIGNED };
  const messages = [
    v1.user("u1", "First"),
    v1.assistant("a2", [thought, v1.text("Looking."), tool("one"), tool("two")]),
    v1.user("u3", "Latest"),
    v1.assistant("a4", [tool("three")]),
  ];
  const blocks = () =>
    messages.flatMap(({ info, parts }) =>
      parts.map(({ state, callID, ...part }: any) => ({ ...part, role: info.role, id: callID, ...state })),
    );
  const before = blocks();
  const request = readRequest1(messages);
  request.apply(rewriteAll(request.messages, REMOVAL));
  return { before, after: blocks() };
}

async function pruneOpenCode2() {
  const write: [string, object, object] = ["write", input, { type: "text", value: "old" }];
  const words = [
    { type: "reasoning", text: "Hm." },
    { type: "text", text: "Looking." },
  ];
  const request = {
    messages: [
      request2.user("u1", "First"),
      ...request2.step("a2", [write, write], words),
      request2.user("u3", "Latest"),
      ...request2.step("a4", [write]),
    ],
  };
  for (const { role, content } of request.messages)
    if (role === "assistant") for (const part of content) part.metadata = SIGNED;
  const blocks = () =>
    request.messages.flatMap(({ role, content }) => content.map((part: any) => ({ ...part, role })));
  const before = blocks();
  const read = readRequest2(request, () => ({ time: 0 }));
  read.apply(rewriteAll(read.messages, REMOVAL));
  return { before, after: blocks() };
}

describe.each([
  [1, pruneOpenCode1],
  [2, pruneOpenCode2],
])("with every result removed on OpenCode %i", async (_, prune) => {
  const { before, after } = await prune();

  test("each call keeps its one result in its place, so the request ends as it did", () => {
    const outline = ({ role, type, id }: any) => [role, type, id];
    expect(JSON.stringify(after)).not.toMatch(/"old"|"content"/);
    expect(after.map(outline)).toEqual(before.map(outline));
  });

  test("calls and reasoning keep the provider's signatures", () => {
    const signatures = (blocks: any[]) => blocks.map(({ metadata }) => metadata);
    expect(signatures(after)).toContain(SIGNED);
    expect(signatures(after)).toEqual(signatures(before));
  });

  test("the user's messages stay word for word, and the assistant's get no tag", () => {
    const texts = after.filter(({ type }) => type === "text").map(({ text }) => text);
    expect(texts).toEqual(["First", "Looking.", "Latest"]);
  });
});
