import { expect, test } from "vitest";
import { ExportError, readExport } from "../../host-opencode/index.ts";
import { USAGE, v1, v2 } from "./builders.ts";

const INFO = { id: "ses", title: "Work", directory: "/repo" };
const requestsOf = (json: unknown) =>
  [...readExport(json).requests()].map(
    ({ messages, answer }) => `${messages.map(({ id }) => id)} > ${answer.id}`,
  );

test("an OpenCode 1 export gives each request across a compaction", () => {
  const json = {
    info: INFO,
    messages: [
      v1.user("u1"),
      v1.assistant("a2", [v1.read(), { type: "hologram", text: 7 }]),
      v1.assistant("a3", [v1.text("Done")]),
      ...v1.compaction("u4", "a5", "a3"),
      v1.user("notice6", [v1.text("Pruned", { ignored: true })]),
      v1.user("u7"),
      v1.assistant("a8", [v1.text("Again")], { modelID: "other" }),
    ],
  };
  expect(requestsOf(json)).toEqual(["u1 > a2", "u1,a2 > a3", "u4,a5,a3,u7 > a8"]);
  expect(readExport(json)).toMatchObject({
    ...INFO,
    requestCount: 3,
    isSubAgent: false,
  });
  expect([...readExport(json).requests()].at(-1)?.answer.model).toMatchObject({ modelId: "other" });
});

test("a result that OpenCode 1 cleared later is replayed whole", () => {
  const cleared = v1.tool("bash", { output: "out", time: { compacted: 1 } });
  const [request] = readExport({
    info: INFO,
    messages: [v1.user("u1"), v1.assistant("a2", [cleared])],
  }).requests();
  expect(request?.answer).toMatchObject({ time: 2000, usage: USAGE, calls: [{ result: "out" }] });
});

test("an OpenCode 2 export gives each request across a compaction", () => {
  const said = [{ type: "text", text: "Done" }];
  const json = {
    info: { id: "ses", parentID: "parent", location: { directory: "/repo" } },
    messages: [
      v2.user("u1"),
      v2.assistant("a2", [v2.tool("shell", { content: [{ type: "text", text: "out" }] })]),
      v2.compaction("c3", "failed"),
      v2.assistant("a4", said),
      { id: "i5", type: "idle" },
      v2.compaction("c6"),
      { ...v2.user("notice7", ""), type: "synthetic" },
      v2.user("u8"),
      v2.assistant("a9", said),
    ],
  };
  expect(requestsOf(json)).toEqual(["u1 > a2", "u1,a2 > a4", "c6,u8 > a9"]);
  expect(readExport(json)).toMatchObject({ directory: "/repo", isSubAgent: true });
});

test("a session without messages has no requests", () => {
  expect(readExport({ info: INFO, messages: [] })).toMatchObject({ requestCount: 0 });
  expect(requestsOf({ info: INFO, messages: [] })).toEqual([]);
});

test.each([
  [[], 'expected an object with "info" and "messages"'],
  [{ info: {}, messages: [] }, "info.id: "],
  [{ info: INFO, messages: [v1.assistant("a1", [{ type: "tool" }])] }, "messages[0].parts[1].callID: "],
  [
    { info: INFO, messages: [{ type: "idle" }, { ...v2.user("u1"), time: {} }] },
    "messages[1].time.created: ",
  ],
  [{ info: INFO, messages: [{ role: "user", content: "Go" }] }, "messages[0].type: "],
])("%j is refused with its cause", (json, cause) => {
  expect(() => readExport(json)).toThrow(ExportError);
  expect(() => readExport(json)).toThrow(cause);
});
