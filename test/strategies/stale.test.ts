import { describe, expect, test } from "vitest";
import deduplication from "../../strategies/deduplication.ts";
import stale from "../../strategies/stale.ts";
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
  search,
  testStrategy,
  user,
} from "../../host-shared/testing.ts";

/** Each is close to 1,500 tokens. */
const text = lines(75);
const file = read("a.ts", lines(66));
const output = command("make", text);

const firstAfter = async (steps: any[], settings = {}) =>
  (await testStrategy(stale, steps, settings)).calls[0];
const stateAfter = async (steps: any[], settings = {}) => (await firstAfter(steps, settings)).state;

describe("when a result is due", () => {
  test.each([
    ["command output", output, 8],
    ["a search", search("line", text), 16],
    ["a read", file, 64],
    ["a web page", call("webfetch", { url: "https://example.com" }, text, { facts: { kind: "fetch" } }), 64],
    ["a read four times as large", read("a.ts", lines(264)), 32],
  ])("%s: after about its own number of steps", async (_, step, steps) => {
    expect(await stateAfter([step, idle(Math.floor(steps * 0.9))])).toBe("whole");
    expect(await stateAfter([step, idle(Math.ceil(steps * 1.1))])).toBe("removed");
  });

  test("a cold cache takes it after a quarter of that, and sooner where rewrites are dearer", async () => {
    expect(await stateAfter([file, idle(14), pause()])).toBe("whole");
    expect(await stateAfter([file, idle(18), pause()])).toBe("removed");
    expect(await stateAfter([file, idle(10), pause()], { rewriteFactor: 50 })).toBe("removed");
  });

  test("the objective context halves the time", async () => {
    expect(await stateAfter([file, idle(36)], { objective: "context" })).toBe("removed");
  });

  test("the last four steps stay, however large", async () => {
    const huge = command("make", lines(2000));
    expect(await stateAfter([huge, idle(3), pause()])).toBe("whole");
    expect(await stateAfter([huge, idle(4)])).toBe("removed");
  });

  test("near a limit everything that was sent is on offer, but nothing is due sooner", async () => {
    const { proposals } = await testStrategy(stale, [file, output], { excessTokens: 1000 });
    expect(proposals).toMatchObject([{ reason: "to make room" }]);
    expect((proposals[0] as any).overdue).toBeLessThan(0);
  });
});

describe("the working set", () => {
  const touch = edit("a.ts", "x", "y");

  test("a file under edit stays, and goes in half the time once the edits are over", async () => {
    expect(await stateAfter([file, idle(100), touch, idle(3), pause()])).toBe("whole");
    expect(await stateAfter([file, touch, user("Thanks"), idle(36)])).toBe("removed");
  });

  test.each([
    ["an edit", touch],
    ["a failed edit", edit("a.ts", "x", "y", { error: "not found" })],
    ["the shell", command("sed -i s/x/y/ a.ts", "", { facts: { changes: ["/project/a.ts"] } })],
  ])("a file stays for the rest of the turn in which it is changed by %s", async (_, change) => {
    expect(await stateAfter([file, idle(100), user("Go on"), change, idle(200), pause()])).toBe("whole");
  });

  test("near a limit it is on offer only if nothing else makes room, and then last", async () => {
    const offered = async (excessTokens: number) =>
      (await testStrategy(stale, [file, touch, idle(50), output, idle(1)], { excessTokens }))
        .proposals as any[];
    expect(await offered(3000)).toHaveLength(1);
    const [other, edited] = await offered(10_000);
    expect(edited.overdue).toBeLessThan(other.overdue);
  });

  test("a file that the shell printed counts as read", async () => {
    const printed = command("cat a.ts", text, {
      facts: { kind: "read", reads: [{ path: "/project/a.ts", whole: true }] },
    });
    expect(await stateAfter([printed, idle(100), touch, pause()])).toBe("whole");
  });

  test("a file that the user has just named stays", async () => {
    expect(await stateAfter([file, idle(100), pause(), user("Now fix a.ts")])).toBe("whole");
    expect(await stateAfter([file, idle(100), pause(), user("Now fix b.ts")])).toBe("removed");
  });

  test("what the agent fetched again stays twice as long", async () => {
    const stateAt = async (steps: number) =>
      (await testStrategy(stale, [removed(file), file, idle(steps)])).states[1];
    expect([await stateAt(115), await stateAt(140)]).toEqual(["whole", "removed"]);
  });

  test("a pointer goes with its target, and does not expand", async () => {
    const { states } = await testStrategy(stale, [file, file, idle(80)], { alongside: [deduplication] });
    expect(states).toEqual(["removed", "removed"]);
  });

  test("a small result is never worth a marker", async () => {
    expect(
      (await testStrategy(stale, [command("ls", lines(3)), idle(200), pause(), say("Hi")])).proposals,
    ).toEqual([]);
  });
});

describe("what stays of a result", () => {
  const remainsOf = async (step: any) => (await firstAfter([step, idle(100), pause()])).text.split("\n");

  test.each([
    [
      "a.ts",
      "export const enum Mode {}\nexport default class Shop {\n  async sell(item) {\n    if (item) {\nconst limit = 3;",
      "Mode:1, Shop:2, sell:3, limit:5",
    ],
    ["a.py", "# a comment\nclass Shop:\n    def sell(self):", "Shop:2, sell:3"],
    ["a.go", "type Shop struct {\nfunc (s *Shop) Sell() error {", "Shop:1, Sell:2"],
    ["a.rs", "pub(crate) struct Shop;\n    pub async fn sell() {", "Shop:1, sell:2"],
    ["a.md", "# Shop\ntype this\n## Selling things", "Shop:1, Selling things:3"],
  ])("%s leaves its outline", async (name, source, outline) => {
    expect(await remainsOf(read(name, `${source}\n${text}`))).toEqual([
      `[dcp outline: ${outline}]`,
      expect.stringMatching(/^\[dcp #1 \d+ lines removed \(old\); recall 1 has it all\]$/),
    ]);
  });

  test("a search leaves the files that matched", async () => {
    const hits = ["src/a.ts", "src/b.ts", "docs/c.md"].map((path) =>
      lines(20).replaceAll(/^/gm, `${path}:7:`),
    );
    expect((await remainsOf(search("line", hits.join("\n"))))[0]).toBe(
      "[dcp outline: src/{a.ts, b.ts}, docs/c.md]",
    );
  });

  test("a long outline is cut, and says by how much", async () => {
    const source = Array.from({ length: 200 }, (_, index) => `function step${index}() {}`).join("\n");
    const [outline] = await remainsOf(read("a.js", source));
    expect(outline).toMatch(/^\[dcp outline: step0:1, .*, \d+ more\]$/);
    expect(outline.length).toBeLessThan(source.length / 5);
  });

  test("a failure keeps its diagnostics, even from the middle and behind a pipe", async () => {
    const log = `${text}\n✓ reports an error: yes\nFAIL shop.test.ts\n${lines(30, "rest")}`;
    const kept = ["[dcp 76 lines removed]", "FAIL shop.test.ts", "[dcp 30 lines removed]"];
    expect(await remainsOf(command("test", log, { exitCode: 1 }))).toEqual([
      ...kept,
      expect.stringContaining("#1 failed"),
    ]);
    expect((await remainsOf(command("test | tail", log))).slice(0, 3)).toEqual(kept);
  });

  test("a failure that names no error keeps its last lines", async () => {
    expect(await remainsOf(command("make", `${text}\nKilled\n`, { exitCode: 137 }))).toContain("Killed");
  });
});
