import { expect, test } from "vitest";
import purgeErrors from "../../strategies/purge-errors.ts";
import { command, edit, idle, lines, pause, testStrategy } from "../../host-shared/testing.ts";

const failed = edit("a.ts", lines(20), "short", { error: "oldString not found" });

test("after four steps the bulky arguments go, and the error and the rest stay", async () => {
  const { calls } = await testStrategy(purgeErrors, [failed, idle(4)]);
  expect(calls[0].input).toEqual({ path: "a.ts", newString: "short" });
  expect(calls[0].text).toMatch(/^oldString not found\n\[dcp #1 left out of the call: oldString;/);
});

test("until then they stay, even when the cache is cold", async () => {
  expect((await testStrategy(purgeErrors, [failed, pause(), idle(3)])).calls[0].input).toEqual(failed.input);
  const sooner = await testStrategy(purgeErrors, [failed, idle(2)], { options: { turns: 2 } });
  expect(sooner.calls[0].input).not.toHaveProperty("oldString");
});

test.each([
  ["a successful edit", edit("a.ts", lines(20), lines(21))],
  [
    "a script that ran and exited non-zero",
    command(`python -c '${lines(20)}'`, "Traceback", { exitCode: 1 }),
  ],
  ["a failure with short arguments", edit("a.ts", "x", "y", { error: "not found" })],
])("%s keeps its arguments", async (_, step) => {
  expect((await testStrategy(purgeErrors, [step, idle(10)])).proposals).toEqual([]);
});
