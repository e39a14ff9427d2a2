import { expect, test } from "vitest";
import { call, command, edit, read } from "../../host-shared/testing.ts";

const path = "/project/a.ts";

test("a command has the facts that a host gives it", () => {
  expect(command("sed -n 2,3p a.ts", "b\nc\n").facts).toMatchObject({
    kind: "read",
    label: "shell sed -n 2,3p a.ts",
    reads: [{ path, span: { first: 2, last: 3 }, whole: false }],
  });
  expect(command("rg x", "", { exitCode: 1 }).facts).toMatchObject({ kind: "search", failed: true });
  expect(command("rm a.ts", "").facts).toMatchObject({ kind: "command", failed: false, changes: [path] });
});

test("so has any other call", () => {
  expect(call("webfetch", { url: "https://example.com" }, "page").facts).toMatchObject({
    kind: "fetch",
    label: "webfetch https://example.com",
  });
  expect(edit("a.ts", "a", "b").facts.replacements).toMatchObject([{ path, before: "a", after: "b" }]);
});

test("a read is whole only when it shows every line", () => {
  expect(read("./a.ts", "a\nb\nc\n").facts.reads).toEqual([
    { path, span: { first: 1, last: 3 }, whole: true },
  ]);
  const start = read("a.ts", "a\nb\nc\n", { last: 2 });
  expect(start.result).toBe("Read file a.ts, lines 1-2\n1: a\n2: b");
  expect(start.facts).toMatchObject({
    label: "read a.ts:1-2",
    reads: [{ whole: false }],
    numberedLines: { start: 1, end: 3 },
  });
  expect(read("a.ts", "a", { error: "No such file" })).toMatchObject({
    result: "No such file",
    facts: { failed: true, reads: [], paths: [path] },
  });
});

test("given facts lie on top", () => {
  expect(command("cat a.ts", "a", { facts: { kind: "other" } }).facts).toMatchObject({
    kind: "other",
    paths: [path],
  });
});
