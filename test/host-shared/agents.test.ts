/** The tools of pi, Claude Code and Codex give the facts that OpenCode's give. */
import { describe as group, expect, test } from "vitest";
import { EQUIVALENT_TOOLS } from "../../host-shared/index.ts";
import { facts, lines } from "./calls.ts";
import { numberedLines, v1 } from "../host-opencode/builders.ts";

const path = "/repo/a.ts";
const part = (first: number, last: number, whole = false) => [{ path, span: { first, last }, whole }];
const unknownPart = [{ path, whole: false }];

test.each([
  ["Grep", { pattern: "x", path: "a.ts" }, "search"],
  ["find", { pattern: "*", path: "a.ts" }, "search"],
  ["ls", { path: "a.ts" }, "search"],
  ["Write", { file_path: "a.ts", content: "x" }, "write"],
  ["NotebookEdit", { notebook_path: "a.ts", new_source: "x" }, "edit"],
  ["apply_patch", { input: "*** Begin Patch\n*** Delete File: a.ts\n*** End Patch" }, "edit"],
  ["Bash", { command: "node a.ts" }, "command"],
  ["exec_command", { cmd: "node ../a.ts", workdir: "lib" }, "command"],
])("%s %j has its kind and its file", (tool, input, kind) => {
  expect(facts(tool, input)).toMatchObject({ kind, paths: [path] });
});

test.each([
  ["task", ["Task", "Agent", "subagent", "spawn_agent"]],
  ["todowrite", ["TodoWrite", "update_plan"]],
  ["question", ["AskUserQuestion", "request_user_input"]],
  ["bash", ["Bash", "shell", "exec_command", "shell_command"]],
  ["plan_exit", ["ExitPlanMode"]],
])("protecting %s protects %j", (tool, others) => {
  expect(EQUIVALENT_TOOLS.find((names) => names.includes(tool))).toEqual(expect.arrayContaining(others));
});

group("pi's read", () => {
  test.each([
    [{}, lines(3), part(1, 3, true)],
    [{}, "a\nb", part(1, 2, true)],
    [{}, "", [{ path, whole: true }]],
    [{ offset: 7 }, "a\n\n", part(7, 8)],
    [{}, "a\n\n\n[Showing lines 1-2 of 9 (50.0KB limit). Use offset=3 to continue.]", part(1, 2)],
    [{ offset: 4, limit: 2 }, "a\nb\n\n[4 more lines in file. Use offset=6 to continue.]", part(4, 5)],
    [{ limit: 2 }, "Hint\na\nb\n\n[4 more lines in file. Use offset=3 to continue.]", unknownPart],
    [{}, "[Line 1 is 80.0KB, exceeds 50.0KB limit. Use bash: sed -n '1p' a.ts | head -c 51200]", []],
    [{}, v1.readOutput(numberedLines(3, 40)), part(1, 9, true)],
    [{}, "Read file b.ts, lines 5-5\n5: x", part(1, 2, true)],
  ])("with %j and the result %j", (input, result, reads) => {
    expect(facts("read", { path: "a.ts", ...input }, result).reads).toEqual(reads);
  });

  test("does not count its notice as the file's text", () => {
    const result = "a\nb\n\n[Showing lines 1-2 of 9. Use offset=3 to continue.]";
    const { plainLines, numberedLines, instructions } = facts("read", { path: "a.ts" }, result);
    expect([plainLines, numberedLines, instructions]).toEqual([{ start: 0, end: 2 }, undefined, undefined]);
  });

  test("is not mistaken for a read that another plugin has rewritten on OpenCode 2", () => {
    expect(facts("read", { path: "a.ts" }, "1#ab|x", { numbersLines: true }).reads).toEqual([]);
  });
});

test.each([
  [{}, "     1→a\n     2→b", part(1, 2, true)],
  [{ offset: 9 }, "9\ta\n10\tb", part(9, 10)],
  [{ limit: 2 }, "1\ta\n2\tb", part(1, 2)],
  [{}, `1\t${"x".repeat(2000)}`, part(1, 1)],
  [{}, "<persisted-output>\nPreview:\n1\ta\n...\n</persisted-output>", part(1, 1)],
  [{}, "File unchanged since last read.", []],
])("Claude Code's read with %j, case %#", (input, result, reads) => {
  expect(facts("Read", { file_path: path, ...input }, result).reads).toEqual(reads);
});

group("a shell's result", () => {
  const header = (state: string) =>
    `Chunk ID: 1f\nWall time: 0.1 seconds\n${state}\nOriginal token count: 9\nOutput:\n`;

  test.each([
    [header("Process exited with code 0"), 5],
    [`Command: /bin/zsh -lc 'sed\n'\n${header("Process exited with code 0")}`, 7],
    ["Exit code: 0\nWall time: 0 seconds\nOutput:\n", 3],
  ])("starts after Codex's header %j", (start, count) => {
    expect(facts("exec_command", { cmd: "sed -n 1,5p a.ts" }, start + lines(4))).toMatchObject({
      failed: false,
      reads: part(1, 4, true),
      plainLines: { start: count, end: count + 4 },
    });
  });

  test.each([
    header("Process exited with code 2"),
    '{"output":"no\\n","metadata":{"exit_code":2,"duration_seconds":0}}',
  ])("has failed when it says %j", (result) =>
    expect(facts("shell_command", { command: "cat a.ts" }, result)).toMatchObject({
      failed: true,
      reads: [],
    }),
  );

  test.each([
    `${header("Process running with session ID 7")}a`,
    `${header("Process exited with code 0")}a…120 tokens truncated…b`,
    "a\n[... omitted 44 of 300 lines ...]\nb",
    '{"output":"a\\nb\\n","metadata":{"exit_code":0}}',
    "a\n\n[Showing lines 9-9 of 9. Full output: /tmp/x]",
    "a\n\n[Showing last 50.0KB of line 1 (line is 80.0KB). Full output: /tmp/x]",
    "a\n\n... [12 lines truncated] ...",
  ])("is cut in %j", (result) => {
    expect(facts("bash", { command: "cat a.ts" }, result).reads).toEqual(unknownPart);
  });

  test("does not tell where a file ends in Claude Code, which drops empty lines", () => {
    expect(facts("Bash", { command: "head -5 a.ts" }, lines(4)).reads).toEqual(part(1, 5));
  });

  test.each([
    [["bash", "-lc", "cat 'a.ts'"], "cat 'a.ts'"],
    [["sed", "-n", "1,$p", "a.ts"], "sed -n '1,$p' a.ts"],
  ])("of the words %j is that of their command line", (words, command) => {
    expect(facts("shell", { command: words }, lines(2))).toMatchObject({
      command,
      label: `shell ${command}`,
      reads: part(1, 2, true),
    });
  });
});

group("an attached file", () => {
  const attachment = (result: string, fields = {}) => facts("attachment", { path }, result, fields);

  test("is a read on both lines of OpenCode", () => {
    const whole = { kind: "read", label: "attachment a.ts", reads: part(1, 2, true) };
    expect(attachment(v1.readOutput(numberedLines(2)))).toMatchObject({
      ...whole,
      numberedLines: { start: 3 },
    });
    expect(attachment("Attached file: a.ts\n\na\nb\n")).toMatchObject({
      ...whole,
      plainLines: { start: 2, end: 4 },
    });
    expect(attachment("\n\nAttached file: a.ts\nDescription: d\n\n\nb")).toMatchObject({
      ...whole,
      plainLines: { start: 5, end: 7 },
    });
    expect(attachment("", { attachments: ["data:"] }).reads).toEqual([{ path, whole: true }]);
  });

  test("may be a range of lines, or a folder", () => {
    expect(attachment("Attached file: a.ts#4-5\n\na\nb").reads).toEqual(unknownPart);
    expect(attachment("Attached directory: /repo/a.ts\n\nb.ts")).toMatchObject({ kind: "search", reads: [] });
  });
});
