import { describe, expect, test } from "vitest";
import { call, command, idle, lines, pause, testStrategy, user } from "../../host-shared/testing.ts";
import deduplication from "../../strategies/deduplication.ts";
import stale from "../../strategies/stale.ts";
import superseded from "../../strategies/superseded.ts";
import { verdictOf } from "../../strategies/support/diagnostics.ts";

const log = lines(40, "log");

function verdict(output: string, exitCode = 0, line = "make check") {
  const { result, ...rest } = command(line, `${log}\n${output}`, { exitCode });
  return verdictOf({ ...rest, text: result, lines: result.split("\n") } as any);
}

describe("a verdict", () => {
  test.each([
    [
      " Test Files  2 passed (2)\n      Tests  \x1b[32m9 passed\x1b[39m (9)\n   Duration  1s",
      "Tests  9 passed (9)",
    ],
    ["Tests:       1 failed, 8 passed, 9 total\nTime: 1 s", "Tests:       1 failed, 8 passed, 9 total"],
    ["===== 3 passed in 0.12s =====", "===== 3 passed in 0.12s ====="],
    ["  5 passing (2s)\n  1 failing\n\n  1) sells", "1 failing"],
    ["shop test:  12 pass\nshop test:  0 fail", "shop test:  12 pass"],
    ["# pass 4\n# fail 0", "# pass 4"],
    [
      "test result: ok. 7 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
      "test result: ok. 7 passed; 0 failed",
    ],
    ["ok  \tshop/cart\t0.1s\r", "ok  \tshop/cart\t0.1s"],
    ["[INFO] BUILD FAILURE", "[INFO] BUILD FAILURE"],
    ["3 passed\nbash tool terminated command after 5 ms", "bash tool terminated command after 5 ms"],
  ])("is read from %j", (output, expected) => {
    expect(verdict(output)).toBe(expected);
  });

  test("is absent where it would tell only half", () => {
    expect(verdict("Tests  9 passed (9)", 1)).toBe("");
    expect(verdict("FAIL\tshop/cart\t0.1s\nok  \tshop/till\t0.1s")).toBe("");
    expect(verdict("Tests  9 passed (9)\na.ts(1,1): error TS2304: no such name")).toBe("");
    expect(verdict("    9 passed", 0, "git log -3")).toBe("");
    expect(verdict("3 errors were expected")).toBe("");
  });
});

describe("an hour later", () => {
  async function left(...steps: any[]) {
    const settings = { alongside: [deduplication, superseded] };
    const { texts, states } = await testStrategy(
      stale,
      [...steps, user("Go on."), idle(200), pause()],
      settings,
    );
    expect(states.at(-1)).toBe("removed");
    return texts;
  }
  const FAILED = "FAIL cart.test.ts\nTests  1 failed | 8 passed (9)";
  const PASSED = "Tests  9 passed (9)";

  test.each([
    ["the same command", "npm test", "npm test", 1],
    ["a wider command", "npm test cart", "npm test", 1],
    ["a pipe", "npm test | tail -50", "npm test | tail -50", 0],
  ])("the pass after a failure is in view, and the reverse: %s", async (_, first, second, exitCode) => {
    const failure = (line: string) => command(line, `${log}\n${FAILED}\n${log}`, { exitCode });
    const pass = (line: string) => command(line, `${log}\n${PASSED}\n${log}`);
    expect((await left(failure(first), pass(second)))[1]).toContain(`\n${PASSED}\n`);
    expect((await left(pass(first), failure(second)))[1]).toContain(`\n${FAILED}\n`);
  });

  test("a log that is read back keeps its verdict", async () => {
    const run = (outcome: string) => command("npm test > log; cat log", `${log}\n${outcome}\n${log}`);
    expect((await left(run(FAILED), run(PASSED)))[1]).toContain(`\n${PASSED}\n`);
    expect((await left(run(PASSED), run(FAILED)))[1]).toContain("\nTests  1 failed | 8 passed (9)\n");
  });

  test("a success that has no words for it says so", async () => {
    const texts = await left(
      command("./migrate", "no such table", { exitCode: 1 }),
      command("./migrate", log),
    );
    expect(texts[0]).toBe("no such table");
    expect(texts[1]).toContain("[dcp succeeded this time]");
  });

  test("a build keeps its last line, and so does a run that only logged an error", async () => {
    expect((await left(command("npm run build", `${log}\nDone in 3s\n`)))[0]).toContain("\nDone in 3s\n");
    expect((await left(command("./sync", `ERROR: retrying\n${log}\nIn sync`)))[0]).toContain("\nIn sync\n");
  });

  test("a short, outdated status does not stand as the last word", async () => {
    const status = (text: string) => call("ci_status", {}, text);
    const texts = await left(status("red"), status(`${log}\ngreen`), idle(2), status(`${log}\ngreen`));
    expect(texts[0]).toBe("red");
    expect(texts[2]).toContain("\ngreen\n[dcp differs from an earlier result of this call]");
  });
});
