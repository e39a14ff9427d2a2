import { describe, expect, test } from "vitest";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import type { Call } from "../../kernel/index.ts";
import { call, isPointer, isRemoved, read, run, startChat, text } from "./chat.ts";

/** The call as it is sent after it was made twice and a strategy has had a free moment to remove it. */
async function afterPruning(made: Call, config = {}) {
  const chat = await startChat({ config });
  const marked = { ...made, input: { ...made.input, remove: true } };
  await chat.step(marked);
  await chat.step(marked);
  return (await chat.resume()).results;
}

const BIG = text("big");
const patch = (...files: string[]) =>
  `*** Begin Patch\n${files.map((file) => `*** Add File: ${file}\n+${BIG}\n`).join("")}*** End Patch`;

test("an unprotected call does go", async () => {
  expect((await afterPruning(call("webfetch", {}, BIG))).map(isRemoved)).toEqual([true, true]);
});

test.each([
  "task",
  "subagent",
  "todowrite",
  "todoread",
  "batch",
  "write",
  "edit",
  "apply_patch",
  "patch",
  "plan_enter",
  "plan_exit",
  "discard",
  "extract",
  "skill",
  "question",
])("%s is left whole by default", async (tool) => {
  expect(await afterPruning(call(tool, {}, BIG))).toEqual([BIG, BIG]);
});

test.each([
  { commands: { protectedTools: ["bash"] } },
  { tools: { settings: { protectedTools: ["shell"] } } },
  { strategies: { deduplication: { protectedTools: ["ba*"] } } },
])("a tool in %j is protected from everything", async (config) => {
  expect(await afterPruning(call("bash", { command: "make" }, BIG), config)).toEqual([BIG, BIG]);
});

test("any other strategy's list binds that strategy alone", async () => {
  const config = { strategies: { removeMarked: { protectedTools: ["bash"] } } };
  const [first, second] = await afterPruning(call("bash", { command: "make" }, BIG), config);
  expect([first!.startsWith(BIG), isPointer(second)]).toEqual([true, true]);
});

test.each([
  ["*.env", read("deploy/prod.env")],
  [".env.*", run("cat .env.local")],
  ["**/secrets/**", run("cd secrets && sed -n 1,80p .key")],
  ["src/auth/**", read("src/auth/login.ts")],
])("the pattern %s protects a call that reads such a file", async (pattern, made) => {
  expect(await afterPruning(made, { protectedFilePatterns: [pattern] })).toEqual([made.result, made.result]);
  expect((await afterPruning(made)).map(isRemoved)).toEqual([true, true]);
});

test("turn protection lasts for its number of steps", async () => {
  const chat = await startChat({ config: { turnProtection: { enabled: true, turns: 3 } } });
  await chat.step(run("one", { remove: true }));
  const states = [];
  for (let age = 1; age <= 3; age++) states.push(isRemoved((await chat.resume()).results[0]));
  expect(states).toEqual([false, false, true]);
});

test("a protection that the user adds later brings the result back", async () => {
  const chat = await startChat();
  await chat.step(read("a.env", { remove: true }));
  expect((await chat.resume()).results[0]).toSatisfy(isRemoved);
  await chat.app.restart({ config: { protectedFilePatterns: ["*.env"] } });
  expect((await chat.resume()).results).toEqual([read("a.env").result]);
});

describe("the arguments of a write or an edit", () => {
  const failed = { status: "error" } as const;
  async function inputAfterPruning(calls: Call[], config = {}, strategies?: string[]) {
    const chat = await startChat({ config, strategies });
    for (const each of calls) await chat.step(each);
    for (let step = 0; step < 4; step++) await chat.step(run(`echo ${step}`, {}, "ok"));
    return (await chat.resume()).calls[0]!;
  }

  test("stay after a success, whatever a strategy proposes", async () => {
    const write = call(
      "write",
      { filePath: "a.ts", content: BIG, omit: "content" },
      "Wrote file successfully.",
    );
    expect(await inputAfterPruning([write])).toEqual(write);
  });

  test("go after a failure, and the error stays", async () => {
    const edit = call(
      "edit",
      { filePath: "a.ts", oldString: BIG, newString: "x" },
      "oldString not found",
      failed,
    );
    const sent = await inputAfterPruning([edit], {}, BUILT_IN_STRATEGIES);
    expect(sent.input).toEqual({ filePath: "a.ts", newString: "x" });
    expect(sent.result).toMatch(/^oldString not found\n\[dcp #1 .*oldString/);
  });

  test.each([
    { strategies: { purgeErrors: { protectedTools: ["edit"] } } },
    { protectedFilePatterns: ["*.env"] },
  ])("of a failed patch stay with %j", async (config) => {
    const made = call("apply_patch", { patchText: patch("a.ts", "b.env") }, "failed", failed);
    expect(await inputAfterPruning([made], config, BUILT_IN_STRATEGIES)).toEqual(made);
    expect((await inputAfterPruning([made], {}, BUILT_IN_STRATEGIES)).input).toEqual({});
  });

  test("go once a complete read shows the file, if the user wants that", async () => {
    const calls = [
      call("write", { filePath: "a.ts", content: BIG }, "Wrote file successfully."),
      read("a.ts", {}, BIG),
    ];
    const config = { strategies: { supersedeWrites: { enabled: true } } };
    expect((await inputAfterPruning(calls, config, BUILT_IN_STRATEGIES)).input).toEqual({ filePath: "a.ts" });
    expect(await inputAfterPruning(calls, {}, BUILT_IN_STRATEGIES)).toEqual(calls[0]);
  });
});
