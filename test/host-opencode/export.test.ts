import { expect, test } from "vitest";
import { isExport, readExport } from "../../host-opencode/index.ts";
import { USAGE, v1, v2 } from "./builders.ts";

const INFO = { id: "ses", title: "Work", directory: "/repo" };
/** `!` marks a summary, `!!` one that the user asked for, and `+` a user message of OpenCode's own. */
const historyOf = (json: any) =>
  readExport(json)
    .messages.map(
      ({ id, isSummary, isManual, isAutomatic }) =>
        id + (isSummary ? "!" : "") + (isManual ? "!" : "") + (isAutomatic ? "+" : ""),
    )
    .join(" ");

test("an OpenCode 1 export gives the whole history across a compaction", () => {
  const json = {
    info: INFO,
    messages: [
      v1.user("u1"),
      v1.assistant("a2", [v1.read(), { type: "hologram", text: 7 }]),
      v1.assistant("a3", [v1.text("Done")]),
      ...v1.compaction("u4", "a5", "a3"),
      v1.user("notice6", [v1.text("Pruned", { ignored: true })]),
      v1.user("u7", [v1.text("Continue", { synthetic: true })]),
      v1.assistant("a8", [v1.text("Again")], { modelID: "other" }),
    ],
  };
  expect(historyOf(json)).toBe("u1 a2 a3 a5! u7+ a8");
  expect(readExport(json)).toMatchObject({
    ...INFO,
    isSubAgent: false,
  });
  expect(readExport(json).messages.at(-1)?.model).toMatchObject({ modelId: "other" });
});

test("a result that OpenCode 1 cleared later is replayed whole", () => {
  const cleared = v1.tool("bash", { output: "out", time: { compacted: 1 } });
  const { messages } = readExport({
    info: INFO,
    messages: [v1.user("u1"), v1.assistant("a2", [cleared])],
  });
  expect(messages[1]).toMatchObject({ time: 2000, usage: USAGE, calls: [{ result: "out" }] });
});

test("an OpenCode 2 export gives the whole history across a compaction", () => {
  const said = [{ type: "text", text: "Done" }];
  const json = {
    info: { id: "ses", parentID: "parent", location: { directory: "/repo" } },
    messages: [
      v2.user("u1"),
      v2.assistant("a2", [v2.tool("shell", { content: [{ type: "text", text: "out" }] })]),
      v2.compaction("c3", "failed"),
      v2.assistant("a4", said),
      { id: "i5", type: "idle" },
      { ...v2.compaction("c6"), reason: "manual" },
      { ...v2.user("notice7", ""), type: "synthetic" },
      v2.user("u8"),
      v2.assistant("a9", said),
    ],
  };
  expect(historyOf(json)).toBe("u1 a2 a4 c6!! u8 a9");
  expect(readExport(json)).toMatchObject({ directory: "/repo", isSubAgent: true });
});

test("a session without messages is still an export", () => {
  expect([{ info: INFO, messages: [] }, { info: INFO }, []].map(isExport)).toEqual([true, false, false]);
  expect(historyOf({ info: INFO, messages: [] })).toBe("");
});

test.each([
  [{ info: {}, messages: [] }, "info.id: "],
  [{ info: INFO, messages: [v1.assistant("a1", [{ type: "tool" }])] }, "messages[0].parts[1].callID: "],
  [
    { info: INFO, messages: [{ type: "idle" }, { ...v2.user("u1"), time: {} }] },
    "messages[1].time.created: ",
  ],
  [{ info: INFO, messages: [{ role: "user", content: "Go" }] }, "messages[0].type: "],
])("%j is refused with its cause", (json, cause) => {
  expect(() => readExport(json)).toThrow(cause);
});
