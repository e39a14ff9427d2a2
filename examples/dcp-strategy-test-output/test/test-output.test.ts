import { readdirSync, readFileSync } from "node:fs";
import { command, read, testStrategy } from "dcp-kernel/testing";
import { expect, test } from "vitest";
import testOutput from "../src/index.ts";

/** What each runner printed for a suite in which one test of `refund` fails. */
const RUNS = new URL("./runs/", import.meta.url);
const recorded = (name: string) => readFileSync(new URL(name, RUNS), "utf8");

async function sent(output: string, line = "make check") {
  const { texts } = await testStrategy(testOutput, [command(line, output, { exitCode: 1 })]);
  return texts[0]!;
}

const many = (line: (n: number) => string) => Array.from({ length: 20 }, (_, n) => line(n)).join("\n");
const passes = many((n) => ` ✓ cart.test.ts > adds item ${n} 1ms`);

test.each(readdirSync(RUNS))("%s loses passing tests, and no line about the failure", async (name) => {
  const output = recorded(name);
  const text = await sent(output);
  const lost = output.split("\n").filter((line) => !text.includes(line));
  expect(lost.length).toBeGreaterThanOrEqual(4);
  for (const line of lost) expect(line).toMatch(/✓|PASS|\.py \.\. |=== RUN +Test(?!Refund)/);
});

test.each([
  ["colours", passes.replaceAll("✓", "\x1b[32m✓\x1b[39m")],
  ["Windows line ends", many((n) => `test_cart.py::test_${n} PASSED   [ ${n}%]\r`)],
  ["a task runner's prefix", many((n) => `@shop/web test: (pass) adds item ${n} [1.00ms]`)],
  ["pytest's workers", many((n) => `[gw1] [ ${n}%] PASSED test_cart.py::test_${n} `)],
  ["go packages", many((n) => `ok  \tshop/part${n}\t(cached)`)],
])("reads output with %s", async (_, output) => {
  expect(await sent(output, "npm test")).toContain("20 lines of passing tests");
});

test.each([
  ["a skipped test", " ↓ cart.test.ts > adds a coupon"],
  ["pytest's skips and errors", "test_cart.py ..s.E   [ 50%]"],
  ["coverage", "ok  \tshop/cart\t0.1s\tcoverage: 88.6% of statements"],
  ["a go test that never ended", "=== RUN   TestHangs"],
  ["a log line with a tick", "✓ Connected to the database"],
  ["the file that a log belongs to", "PASS src/cart.test.ts\n  console.warn\n    no stock"],
])("keeps %s", async (_, line) => {
  const text = await sent(`${passes}\n${line}\n${passes}`, "npm test");
  expect(text).toContain(`passing tests]\n${line}\n[dcp`);
});

test("keeps passes that a failure quotes", async () => {
  const report = `  ● the reporter prints passes\n\n    Received:\n${passes}`;
  expect(await sent(report, "npx jest")).toContain(report);
});

test("leaves other output, filtered output and files alone", async () => {
  const calls = [
    command("./deploy.sh", passes),
    command("npm test | grep cart", passes),
    read("test.log", passes),
  ];
  expect((await testStrategy(testOutput, [calls])).proposals).toEqual([]);
});

test("folds only runs of minLines", async () => {
  const options = { minLines: 21 };
  expect((await testStrategy(testOutput, [command("npm test", passes)], { options })).states).toEqual([
    "whole",
  ]);
});

test("a failure that was drawn over a pass stays", async () => {
  expect(await sent(`${passes}\n ✓ t6.sql\rt7.sql ERR 42\n${passes}`)).toContain("t7.sql ERR 42");
});

test("a wrapper may have printed a file", async () => {
  const printed = command("rtk read test/expected.txt", passes);
  expect((await testStrategy(testOutput, [printed])).proposals).toEqual([]);
});
