import { expect, test } from "vitest";
import overlap from "../../strategies/overlap.ts";
import superseded from "../../strategies/superseded.ts";
import { call, idle, lines, read, removed, testStrategy } from "../../host-shared/testing.ts";

const part = (first: number, last: number, file = "a.ts") => read(file, lines(100), { first, last });
const statesOf = async (...steps: any[]) => (await testStrategy(superseded, [...steps, idle(1)])).states;

test("a read goes when a later one covers it", async () => {
  expect(await statesOf(part(20, 40), part(10, 40))).toEqual(["removed", "whole"]);
  expect(await statesOf(part(20, 40), part(1, 100))).toEqual(["removed", "whole"]);
});

test.each([
  ["covers only a part", part(21, 60)],
  ["shows another file", part(1, 100, "b.ts")],
  ["failed", read("a.ts", "", { error: "busy" })],
  ["is gone", removed(part(1, 100))],
])("a read stays when the later one %s", async (_, later) => {
  expect((await statesOf(part(20, 40), later))[0]).toBe("whole");
});

test("a read stays while the later one points to it", async () => {
  const { states } = await testStrategy(superseded, [part(20, 60), part(1, 100), idle(1)], {
    alongside: [overlap],
  });
  expect(states).toEqual(["whole", "shortened"]);
});

const run = (input: object, topic: string, failed = false) =>
  call("shell", { command: "make", ...input }, lines(30, topic), {
    facts: { kind: "command", command: "make", failed },
  });

test("a run goes when the command is run again, whatever its description", async () => {
  expect(await statesOf(run({ description: "Build" }, "one"), run({ timeout: 5 }, "two"))).toEqual([
    "removed",
    "whole",
  ]);
});

test("a run stays when the later one failed or ran in another folder", async () => {
  expect(await statesOf(run({}, "one"), run({}, "two", true))).toEqual(["whole", "whole"]);
  expect(await statesOf(run({ workdir: "a" }, "one"), run({ workdir: "b" }, "two"))).toEqual([
    "whole",
    "whole",
  ]);
});

test("the latest three images stay, and so do all that were only just seen", async () => {
  const shots = ["a", "b", "c", "d", "e"].map((page) =>
    call("screenshot", { page }, "Taken", { attachments: [page] }),
  );
  const imagesAfter = async (steps: number) =>
    (await testStrategy(superseded, [shots, idle(steps)])).calls.flatMap(({ attachments }) => attachments);
  expect(await imagesAfter(3)).toHaveLength(5);
  expect(await imagesAfter(4)).toEqual(["c", "d", "e"]);
});
