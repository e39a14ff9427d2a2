import { homedir } from "node:os";
import { describe as group, expect, test } from "vitest";
import { numberedLines, v1 } from "../host-opencode/builders.ts";
import { facts, shell } from "./calls.ts";

group("the read tool", () => {
  test.each([
    ["OpenCode 1", "filePath", v1.readOutput(numberedLines(3)), 3],
    ["OpenCode 2", "path", ["Read file a.ts, lines 1-3", ...numberedLines(3)].join("\n"), 1],
  ])("shows a whole file on %s", (_, argument, result, start) => {
    expect(facts("read", { [argument]: "a.ts" }, result)).toMatchObject({
      kind: "read",
      label: "read a.ts",
      reads: [{ path: "/repo/a.ts", span: { first: 1, last: 3 }, whole: true }],
      numberedLines: { start, end: start + 3 },
    });
  });

  test("has a first line that shares the tag's line in early sessions", () => {
    const result = v1.readOutput(numberedLines(3)).replace("<content>\n", "<content>");
    expect(facts("read", { filePath: "a.ts" }, result)).toMatchObject({
      reads: [{ span: { first: 1, last: 3 }, whole: true }],
      numberedLines: { start: 3, end: 5 },
    });
  });

  test.each([
    ["stops early", v1.readOutput(numberedLines(3), "(Showing lines 1-3 of 9. Use offset=4 to continue.)")],
    ["starts late", v1.readOutput(numberedLines(3, 7))],
    ["cuts a line", v1.readOutput(["1: long... (line truncated to 2000 chars)"])],
    ["is capped", "Read file a.ts, lines 1-1\n1: a\n[Output truncated. Continue reading with offset: 2]"],
  ])("is not whole when it %s", (_, result) => {
    expect(facts("read", { filePath: "a.ts" }, result).reads).toMatchObject([{ whole: false }]);
  });

  test("labels a part with its lines", () => {
    expect(facts("read", { filePath: "/repo/a.ts" }, v1.readOutput(numberedLines(3, 7))).label).toBe(
      "read a.ts:7-9",
    );
  });

  test("finds instructions after the file, and not in it", () => {
    const file = v1.readOutput(["1: <system-reminder>"]);
    const reminder = "<system-reminder>\nInstructions from: /repo/AGENTS.md\nBe brief.\n</system-reminder>";
    expect(facts("read", { filePath: "a.ts" }, file).instructions).toBeUndefined();
    const { start, end } = facts("read", { filePath: "a.ts" }, `${file}\n\n${reminder}`).instructions!;
    expect(`${file}\n\n${reminder}`.split("\n").slice(start, end).join("\n")).toBe(reminder);
  });

  test("names a file that it could not read, a folder and an image", () => {
    const failed = facts("read", { filePath: ".env" }, "File not found", { status: "error" });
    expect(failed).toMatchObject({ failed: true, reads: [], paths: ["/repo/.env"] });
    expect(facts("read", { path: "src" }, "Read directory src, 0 entries")).toMatchObject({
      kind: "search",
      reads: [],
    });
    expect(facts("read", { path: "a.png" }, "Image read", { attachments: ["data:"] }).reads).toEqual([
      { path: "/repo/a.png", whole: true },
    ]);
  });
});

group("paths", () => {
  test.each([
    ["/repo", "./src/../a.ts", "/repo/a.ts"],
    ["/repo", "/elsewhere/a.ts", "/elsewhere/a.ts"],
    ["/repo", "~/a.ts", `${homedir()}/a.ts`],
    ["c:\\repo", "src\\a.ts", "C:/repo/src/a.ts"],
    ["C:\\repo", "d:\\other\\a.ts", "D:/other/a.ts"],
  ])("in %s, %s is %s", (directory, filePath, expected) => {
    expect(facts("read", { filePath }, "", {}, directory).paths).toEqual([expected]);
  });

  test("start at the folder that the call ran in", () => {
    expect(facts("read", { filePath: "a.ts" }, "", { directory: "/moved" }).paths).toEqual(["/moved/a.ts"]);
  });
});

group("writes and edits", () => {
  test("an edit quotes old lines and writes new ones", () => {
    const input = { filePath: "a.ts", oldString: "one\r\n\r\ntwo", newString: "three" };
    expect(facts("edit", input)).toMatchObject({
      kind: "edit",
      changes: ["/repo/a.ts"],
      quotes: ["one", "two"],
      written: [{ path: "/repo/a.ts", argument: "newString", text: "three" }],
      textArguments: ["oldString", "newString"],
    });
  });

  test("a failed write wrote nothing", () => {
    expect(facts("write", { path: "a.ts", content: "x" }, "no", { status: "error" })).toMatchObject({
      kind: "write",
      changes: ["/repo/a.ts"],
      written: [],
    });
  });

  test.each(["apply_patch", "patch"])("%s names every file", (tool) => {
    const patchText = [
      "*** Begin Patch",
      "*** Add File: new.ts",
      "+fresh",
      "*** Update File: old.ts",
      "*** Move to: moved.ts",
      "@@",
      " context",
      "-before",
      "+after",
      "*** Delete File: .env",
      "*** End Patch",
    ].join("\n");
    expect(facts(tool, { patchText })).toMatchObject({
      changes: ["/repo/new.ts", "/repo/old.ts", "/repo/moved.ts", "/repo/.env"],
      quotes: ["context", "before"],
      written: [
        { path: "/repo/new.ts", text: "fresh" },
        { path: "/repo/moved.ts", text: "after" },
      ],
    });
  });
});

group("replacements", () => {
  const patch = (...body: string[]) =>
    facts("apply_patch", { patchText: ["*** Begin Patch", ...body, "*** End Patch", ""].join("\n") });
  const path = "/repo/a.ts";

  test.each([
    ["edit", { filePath: "a.ts", oldString: "x", newString: "" }],
    ["edit", { path: "a.ts", oldText: "x", newText: "" }],
    ["edit", { path: "a.ts", edits: [{ oldText: "x", newText: "" }] }],
    ["Edit", { file_path: "a.ts", old_string: "x", new_string: "", replace_all: false }],
  ])("of %s %j", (tool, input) => {
    expect(facts(tool, input).replacements).toEqual([{ path, before: "x", after: "" }]);
    expect(facts(tool, input, "no", { status: "error" }).replacements).toBeUndefined();
  });

  test("of a multi-edit are in order, and say which were made everywhere", () => {
    const edits = [
      { old_string: "a", new_string: "b", replace_all: true },
      { old_string: "b", new_string: "c" },
    ];
    expect(facts("MultiEdit", { file_path: "a.ts", edits }).replacements).toEqual([
      { path, before: "a", after: "b", everywhere: true },
      { path, before: "b", after: "c" },
    ]);
    expect(facts("MultiEdit", { file_path: "a.ts", edits: [...edits, { line: 3 }] })).toSatisfy(
      ({ changes, replacements }: any) => changes[0] === path && replacements === undefined,
    );
  });

  test("of a patch are one for each hunk, with its context", () => {
    const update = ["*** Update File: a.ts", "@@ class A", " one", "-two", "+2", " ", "", "@@", "-gone"];
    expect(patch(...update, "*** End of File", "*** Add File: b.ts", "+new", "+").replacements).toEqual([
      { path, before: "one\ntwo\n", after: "one\n2\n" },
      { path, before: "gone\n", after: "" },
      { path: "/repo/b.ts", before: "", after: "new\n\n" },
    ]);
  });

  test.each([
    ["is deleted", ["*** Delete File: a.ts"]],
    ["is moved", ["*** Update File: a.ts", "*** Move to: c.ts", "@@", "-x", "+y"]],
    ["has a hunk without a place", ["*** Update File: a.ts", "@@", "-x", "+y", "@@", "+z"]],
    ["has an unmarked line", ["*** Update File: a.ts", "@@", " x", "y", "+z"]],
    ["is deleted and added", ["*** Delete File: a.ts", "*** Add File: a.ts", "+x"]],
  ])("leave out a file that %s", (_, body) => {
    const { changes, replacements } = patch(...body, "*** Update File: b.ts", "-1", "+2");
    expect(changes).toContain(path);
    expect(replacements).toEqual([{ path: "/repo/b.ts", before: "1", after: "2" }]);
  });
});

test("a tool that runs code has the tools and the files of its inner calls", () => {
  const innerCalls = [
    { tool: "jira_get", input: { id: "DCP-7" } },
    { tool: "jira_get", input: { id: "DCP-8" } },
    { tool: "read", input: { path: ".env" } },
    { tool: "edit", input: { path: "a.ts", oldString: "x", newString: "y" } },
  ];
  const described = facts("execute", { code: "..." }, "done", { innerCalls });
  expect(described).toMatchObject({
    kind: "other",
    label: "execute jira_get DCP-7, jira_get DCP-8, read .env, edit a.ts",
    innerTools: ["jira_get", "read", "edit"],
    reads: [],
    paths: ["/repo/.env", "/repo/a.ts"],
    changes: ["/repo/a.ts"],
  });
  expect(described.replacements).toBeUndefined();
});

test("a label is one short line without escape codes", () => {
  expect(shell("echo \x1b[31mred\x1b[0m \x07\nls").label).toBe("bash echo red ls");
  expect(shell("😀".repeat(200)).label).toSatisfy(
    (label: string) => label.length <= 80 && label.isWellFormed(),
  );
});

test.each(["read", "bash", "edit", "patch", "grep", "constructor"])(
  "%s bears arguments of any type",
  (tool) => {
    const input = { filePath: 1, path: null, command: [], workdir: {}, patchText: 2, edits: [null, 3] };
    expect(facts(tool, input)).toMatchObject({ label: tool, paths: [] });
  },
);
