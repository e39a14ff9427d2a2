import { expect, test } from "vitest";
import deduplication from "../../strategies/deduplication.ts";
import {
  call,
  command,
  edit,
  idle,
  lines,
  pause,
  read,
  removed,
  say,
  shortened,
  testStrategy,
} from "../../host-shared/testing.ts";

const file = read("a.ts", lines(40));
const statesOf = async (...steps: any[]) => (await testStrategy(deduplication, steps)).states;

test("the same result again goes out as a pointer, and the earlier one stays", async () => {
  const { texts, states } = await testStrategy(deduplication, [file, idle(2), file, pause(), say("Done")]);
  expect(states).toEqual(["whole", "shortened"]);
  expect(texts[1]).toBe("[dcp same result as before: see #1]\n[dcp #2 shortened; recall 2 has it all]");
});

test("the order of arguments and top-level nulls make no difference, but any value does", async () => {
  const query = (input: any) => call("query", input, lines(20));
  expect(
    await statesOf(
      query({ a: 1, b: { x: 1, y: 2 } }),
      query({ b: { y: 2, x: 1 }, c: null, a: 1 }),
      query({ a: 1, b: { x: 1, y: 3 } }),
    ),
  ).toEqual(["whole", "shortened", "whole"]);
});

test("a different result sends the older one away, after one step in which to compare them", async () => {
  const changed = read("a.ts", lines(40, "new text"));
  expect(await statesOf(file, changed)).toEqual(["whole", "whole"]);
  expect(await statesOf(file, changed, say("Done"))).toEqual(["removed", "whole"]);
});

test("a failure never evicts a success, and an evicted failure keeps its diagnostics", async () => {
  const passed = command("make", lines(30));
  const failed = command("make", `${lines(15, "log")}\nerror: no such symbol\n${lines(15, "rest")}`, {
    exitCode: 2,
  });
  expect(await statesOf(passed, failed, pause(), say("Hm"))).toEqual(["whole", "whole"]);
  const { texts } = await testStrategy(deduplication, [failed, passed, say("Done")]);
  expect(texts[0]).toContain(
    "[dcp 15 lines removed]\nerror: no such symbol\n[dcp 15 lines removed]\n[dcp #1 failed",
  );
});

test("a repeat straight after a pointer gets the whole result", async () => {
  expect(await statesOf(file, file, file)).toEqual(["whole", "shortened", "whole"]);
  expect(await statesOf(file, file, idle(1), file)).toEqual(["whole", "shortened", "shortened"]);
});

test("a read after a failed edit is whole", async () => {
  expect((await statesOf(file, edit("a.ts", "x", "y", { error: "not found" }), file)).at(-1)).toBe("whole");
});

test("nothing points to a result that is gone or shows only some of its lines", async () => {
  expect(await statesOf(removed(file), file)).toEqual(["removed", "whole"]);
  expect(await statesOf(shortened(file, { start: 5, end: 30 }), idle(2), file)).toEqual([
    "shortened",
    "whole",
  ]);
});

test("parallel repeats point to the first", async () => {
  expect(await statesOf([file, file, file])).toEqual(["whole", "shortened", "shortened"]);
});

test("a repeated image goes with its result, and another image does not", async () => {
  const shot = (data: string) => call("screenshot", {}, "Taken", { attachments: [data] });
  const { calls } = await testStrategy(deduplication, [shot("one"), shot("one"), idle(1), shot("two")]);
  expect(calls.map(({ attachments }) => attachments)).toEqual([["one"], [], ["two"]]);
});

test("a result no longer than a marker is left alone", async () => {
  const tiny = command("pwd", "/project");
  expect(
    (await testStrategy(deduplication, [tiny, tiny, command("pwd", "/"), pause(), say("Done")])).proposals,
  ).toEqual([]);
});
