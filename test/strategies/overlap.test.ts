import * as fc from "fast-check";
import { expect, test } from "vitest";
import overlap from "../../strategies/overlap.ts";
import { resultSource } from "../../strategies/support/sources.ts";
import {
  call,
  command,
  edit,
  idle,
  lines,
  read,
  removed,
  shortened,
  testStrategy,
  write,
} from "../../host-shared/testing.ts";

const before = lines(60);
const file = read("a.ts", before);
const lastOf = async (...steps: any[]) => (await testStrategy(overlap, steps)).calls.at(-1)!;

test("a re-read shows what is new, and says where the other lines have moved", async () => {
  const after = before.replace("This is line 31 ", "A new line\nThis is line 31 ");
  expect((await lastOf(file, read("a.ts", after))).text.split("\n")).toEqual([
    "Read file a.ts, lines 1-61",
    "[dcp lines 1-30 shown already: see #1]",
    "31: A new line",
    "[dcp lines 32-61, same as lines 31-60: see #1]",
    "[dcp #2 shortened; recall 2 has it all]",
  ]);
});

test("without line numbers, a run goes by its first and last line", async () => {
  const { text } = await lastOf(
    command("make", `one\nBuilding\n${lines(20)}\nBuilt`),
    command("make -k", `two\nBuilding\n${lines(20)}\nBuilt\nend`),
  );
  expect(text.split("\n").slice(0, 3)).toEqual([
    "two",
    "[dcp 22 lines shown already, from `Building` to `Built`: see #1]",
    "end",
  ]);
});

test("a read points to what the agent wrote, unless the write failed", async () => {
  expect((await lastOf(write("a.ts", before), file)).text).toContain(
    "[dcp lines 1-60, same as all of content: see the last write a.ts above]",
  );
  expect((await lastOf(write("b.ts", before, { error: "denied" }), file)).state).toBe("whole");
});

test("the numbers that nl prints are line numbers, and those in a table are data", async () => {
  const numbered = (from: number) =>
    before
      .split("\n")
      .map((line, index) => `  ${from + index}\t${line}`)
      .join("\n");
  expect((await lastOf(file, command("nl -ba a.ts", numbered(1)))).text).toContain(
    "[dcp lines 1-60 shown already: see #1]",
  );
  expect((await lastOf(command("report", numbered(1)), command("report", numbered(7)))).state).toBe("whole");
});

test("short runs stay, so that a file with scattered changes is easy to quote", async () => {
  const scattered = before.split("\n").map((line, index) => (index % 8 === 0 ? `changed ${index}` : line));
  expect((await lastOf(file, read("a.ts", scattered.join("\n")))).state).toBe("whole");
  const { states } = await testStrategy(overlap, [file, read("a.ts", before, { last: 20 })], {
    options: { minLines: 21 },
  });
  expect(states[1]).toBe("whole");
});

test("a read after a failed edit is whole, until an edit of that file succeeds", async () => {
  const failed = edit("a.ts", "x", "y", { error: "not found" });
  expect((await lastOf(file, failed, idle(3), file)).state).toBe("whole");
  expect((await lastOf(file, failed, edit("a.ts", "x", "y"), file)).state).toBe("shortened");
});

test("asking for lines straight after a pointer to them gets them", async () => {
  expect((await lastOf(file, file, read("a.ts", before, { first: 10, last: 40 }))).state).toBe("whole");
});

test("only lines that are still shown are pointed to", async () => {
  expect((await lastOf(removed(file), file)).state).toBe("whole");
  const { text } = await lastOf(shortened(file, { start: 21, end: 41 }), idle(1), file);
  expect(text).toContain("[dcp lines 1-20 shown already: see #1]\n21: This is line 21");
  expect(text).toContain(
    "40: This is line 40 of the text, and it is as long as a line of code.\n[dcp lines 41-60 shown",
  );
});

test("parallel reads point past each other's gaps", async () => {
  const { texts } = await testStrategy(overlap, [
    read("a.ts", before, { last: 30 }),
    [file, read("a.ts", before, { first: 11 })],
  ]);
  expect(texts[2]).toContain(
    "[dcp lines 11-30 shown already: see #1]\n[dcp lines 31-60 shown already: see #2]",
  );
});

test("a failure shows its diagnostics again", async () => {
  const run = (flag: string) =>
    command(`make ${flag}`, `${lines(20)}\nerror: no such symbol\n${lines(20, "rest")}`, { exitCode: 2 });
  expect(await lastOf(run("-a"), run("-b"))).toMatchObject({
    state: "shortened",
    text: expect.stringContaining("\nerror: no such symbol\n"),
  });
});

test("recalled text is whole", async () => {
  expect((await lastOf(file, call("recall", { id: 1 }, before, { facts: { kind: "recall" } }))).state).toBe(
    "whole",
  );
});

test("following the pointers gives back the exact file, however it was changed", async () => {
  const pool = lines(12).split("\n");
  const stretch = fc
    .tuple(fc.nat(11), fc.integer({ min: 1, max: 12 }))
    .map(([from, length]) => pool.slice(from, from + length));
  const content = fc.array(stretch, { minLength: 1, maxLength: 8 }).map((stretches) => stretches.flat());
  let pointers = 0;
  await fc.assert(
    fc.property(content, content, async (old, now) => {
      const { text } = await lastOf(read("a.ts", old.join("\n")), read("b.ts", now.join("\n")));
      const restored = text.split("\n").flatMap((line) => {
        const pointer = /^\[dcp .*lines (\d+)-(\d+)(?: shown already)?: see/.exec(line);
        if (!pointer) return /^\d+: (.*)/.exec(line)?.[1] ?? [];
        pointers++;
        return old.slice(Number(pointer[1]) - 1, Number(pointer[2]));
      });
      expect(restored).toEqual(now);
    }),
    { numRuns: 150 },
  );
  expect(pointers).toBeGreaterThan(0);
});

test("two lines with one hash are not taken for the same", async () => {
  const withWord = (word: string) => read("a.ts", `${lines(10)}\n${word}\n${lines(10)}`);
  const { hashes } = resultSource({ lines: ["costarring", "liquid"], facts: {} } as any);
  expect(hashes[0]).toBe(hashes[1]);
  expect((await lastOf(withWord("costarring"), withWord("liquid"))).text).toContain("11: liquid");
});
