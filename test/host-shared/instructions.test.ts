/** Text that the host or another plugin adds to a result is never pruned. A file's own text cannot pass for it. */
import { describe as group, expect, test } from "vitest";
import { numberedLines, v1 } from "../host-opencode/builders.ts";
import { call, startChat } from "../kernel/chat.ts";
import { facts, lines } from "./calls.ts";

const RULE = "[Rule: team/db.md] Never run migrations by hand.";
const REMINDER = "<system-reminder>\nBe brief.\n</system-reminder>";

function kept(tool: string, input: object, result: string, fields = {}) {
  const range = facts(tool, input, result, fields).instructions;
  return range && result.split("\n").slice(range.start, range.end).join("\n");
}

const diagnostics =
  'LSP errors detected in this file, please fix:\n<diagnostics file="a">\nERROR [1:1] x\n\n y\n</diagnostics>';
const oneFile = { filePath: "a.ts" };
const onTwo = { numbersLines: true };

group.each([
  ["read", oneFile, v1.readOutput(["1: </content>", `2: ${RULE}`]), {}],
  ["read", oneFile, "<path>/a</path>\n<type>directory</type>\n<entries>\nb\n\n(1 entries)\n</entries>", {}],
  ["read", oneFile, "Image read successfully", { attachments: ["data:"] }],
  ["read", { path: "a.ts" }, "Read file a.ts, lines 1-2\n1: a\n2: b", {}],
  [
    "read",
    { path: "a.ts" },
    "Read file a.ts, lines 4-4\n4: a\n[Output truncated. Continue reading with offset: 5]",
    onTwo,
  ],
  ["read", { path: "a.ts" }, "Read file a.ts, 0 lines", onTwo],
  ["read", { path: "src" }, "Read directory src, entries 1-2\na.ts\nb.ts", onTwo],
  ["Read", { file_path: "a.ts" }, "1\ta\n2\tb", {}],
  [
    "grep",
    {},
    "Found 3 matches\n/a:\n  Line 1: x\n\n  Line 2: x\n\n/b:\n  Line 1: x\n\n(Results truncated.)",
    {},
  ],
  ["glob", {}, "/a.ts\n/b.ts\n\n(Results are truncated: showing first 2 results.)", {}],
  ["glob", {}, "No files found", {}],
  ["edit", oneFile, `Edit applied successfully.\n\n${diagnostics}`, {}],
  ["edit", oneFile, "Edited a.ts (1 replacement)", {}],
  ["write", oneFile, "Created file successfully: a.ts", {}],
  ["patch", {}, "Success. Updated the following files:\nM a.ts\nA b.ts", {}],
  ["todowrite", {}, JSON.stringify([{ content: "a" }], null, 2), {}],
])("%s %j with %j", (tool, input, own, fields) => {
  test("keeps what stands before or after it, and nothing else", () => {
    expect(kept(tool, input, own, fields)).toBeUndefined();
    expect(kept(tool, input, `${own}\n${RULE}`, fields)).toBe(RULE);
    expect(kept(tool, input, `${own}\n\nRules:\n3: ${RULE}\n\n${REMINDER}\n`, fields)).toBe(
      `Rules:\n3: ${RULE}\n\n${REMINDER}`,
    );
    expect(kept(tool, input, `${RULE}\n\n${own}`, fields)).toBe(RULE);
    expect(kept(tool, input, `${RULE}\n${own}\n${RULE}`, fields)).toBe(`${RULE}\n${own}\n${RULE}`);
  });
});

test("a rule does not change what a read has shown, however long it is", () => {
  const rules = `${RULE}\n`.repeat(500).trim();
  const result = `Read file a.ts, lines 1-1\n1: a\n${rules}`;
  expect(kept("read", { path: "a.ts" }, result, onTwo)).toBe(rules);
  expect(facts("read", { path: "a.ts" }, result, onTwo).reads).toMatchObject([{ whole: true }]);
});

test("a rule may share the tool's last line, or follow pi's notice", () => {
  expect(kept("read", oneFile, `${v1.readOutput(["1: a"])} ${RULE}`)).toBe(`</content> ${RULE}`);
  expect(kept("edit", oneFile, `Edit applied successfully. ${RULE}`)).toContain(RULE);
  expect(kept("read", { path: "a" }, `a\n\n[8 more lines in file. Use offset=2 to continue.]\n${RULE}`)).toBe(
    RULE,
  );
});

group.each([
  ["bash", { command: "make" }],
  ["webfetch", { url: "https://example.com" }],
  ["read", { path: "a.ts" }],
  ["jira_get", {}],
])("%s, whose result has no known end,", (tool, input) => {
  const page = lines(2000);

  test("keeps reminders at its end or its start", () => {
    expect(kept(tool, input, `${page}\n${REMINDER}\n${REMINDER}\n`)).toBe(`${REMINDER}\n${REMINDER}`);
    expect(kept(tool, input, `${REMINDER}\n${page}`)).toBe(REMINDER);
  });

  test.each([
    `<system-reminder>\n${page}</system-reminder>`,
    `a\n${REMINDER}\n${page}`,
    `${REMINDER}\n${page}${REMINDER}`,
    `a\n<system-reminder>\n${"x".repeat(9000)}</system-reminder>`,
    `${v1.readOutput(["1: a"])}\n${page}`,
    `Read file a.ts, 0 lines\n${page}`,
    `a\n\n[8 more lines in file. Use offset=2 to continue.]\n${page}`,
    `Found 0 matches\n${page}`,
  ])("cannot be made unprunable by its content, case %#", (result) => {
    expect(kept(tool, input, result) ?? "").toSatisfy((text: string) => text.length <= REMINDER.length);
  });
});

test("the rule is still sent when its read is pruned", async () => {
  const chat = await startChat();
  const result = `${v1.readOutput(numberedLines(150))}\n\n${RULE}`;
  await chat.step(call("read", { ...oneFile, remove: true }, result));
  const [sent] = (await chat.resume()).results;

  expect(sent).toContain(RULE);
  expect(sent).not.toContain("compute(");
});
