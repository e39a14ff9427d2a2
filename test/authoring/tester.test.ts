import { describe, expect, test } from "vitest";
import type { Strategy } from "../../kernel/strategy-api.ts";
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
  shortened,
  StrategyFault,
  testStrategy,
  user,
  write,
} from "../../host-shared/testing.ts";

const strategy = (propose: Strategy<any>["propose"], rest = {}): Strategy<any> => ({
  apiVersion: 1,
  name: "trial",
  description: "A strategy under test.",
  optionsSchema: { type: "object", properties: { age: { type: "integer", minimum: 1, default: 3 } } },
  propose,
  ...rest,
});

const keepsEnds = strategy(({ calls }) =>
  calls
    .filter(({ fresh, lines }) => fresh && lines.length > 5)
    .map(({ id, lines }) => ({
      action: "shorten",
      call: id,
      reason: "long",
      gaps: [{ start: 1, end: lines.length - 1, note: "the middle" }],
    })),
);

const dropsOld = strategy(({ calls }, { age }) =>
  calls
    .filter(({ fresh, shown }) => !fresh && shown.state !== "removed")
    .map((old) => ({ action: "remove", call: old.id, reason: "old", overdue: old.age - age })),
);

/** The calls of the last request, as a strategy sees them. */
async function seen(conversation, settings = {}) {
  let last;
  await testStrategy(
    strategy((snapshot) => ((last = snapshot), [])),
    conversation,
    settings,
  );
  return last;
}

const log = command("make", lines(20));

describe("what the model would see", () => {
  test("a result is shortened at its first send and stays so", async () => {
    const { texts, states } = await testStrategy(keepsEnds, [log, command("pwd", "/project"), say("Done.")]);
    const [first, ...rest] = lines(20).split("\n");
    expect(states).toEqual(["shortened", "whole"]);
    expect(texts[0].split("\n")).toEqual([
      first,
      expect.stringMatching(/^\[dcp.*the middle/),
      rest.at(-1),
      expect.stringMatching(/^\[dcp #1 /),
    ]);
    expect(texts[1]).toBe("/project");
  });

  test("a removal goes at the end if it is due", async () => {
    expect((await testStrategy(dropsOld, [log, idle(2)])).states).toEqual(["whole"]);
    expect((await testStrategy(dropsOld, [log, idle(3)])).states).toEqual(["removed"]);
    expect((await testStrategy(dropsOld, [log, idle(2)], { options: { age: 2 } })).states).toEqual([
      "removed",
    ]);
  });

  test("a pause applies what is not due yet, and later requests see that", async () => {
    const { states, proposals } = await testStrategy(dropsOld, [
      log,
      pause(),
      search("x", "none"),
      read("a", lines(20)),
    ]);
    expect(states).toEqual(["removed", "whole", "whole"]);
    expect(proposals.map((each) => each.call)).toEqual(["m2/0"]);
  });

  test("without a cache a due removal applies at once", async () => {
    const history = [log, idle(3), log, say("Done.")];
    expect((await seen(history, { alongside: [{ ...dropsOld, name: "other" }] })).calls[0].shown.state).toBe(
      "whole",
    );
    const { calls } = await seen(history, { alongside: [{ ...dropsOld, name: "other" }], cache: "none" });
    expect(calls[0].shown.state).toBe("removed");
  });

  test("a protected call stays, and the outcome says why", async () => {
    const { states, refusals } = await testStrategy(dropsOld, [call("skill", {}, lines(20)), idle(5)]);
    expect(states).toEqual(["whole"]);
    expect(refusals).toEqual(["protected tool"]);
  });

  test("arguments that are left out are missing", async () => {
    const omits = strategy(({ calls }) =>
      calls.map(({ id }) => ({ action: "omitArguments", call: id, reason: "failed", names: ["content"] })),
    );
    const { calls } = await testStrategy(omits, [write("a.ts", lines(20), { error: "Denied." }), idle(1)]);
    expect(calls[0].input).toEqual({ path: "a.ts" });
  });
});

describe("what the strategy sees", () => {
  test("steps, user turns and parallel calls", async () => {
    const { calls, messages } = await seen([user("Go"), log, say("Hm"), user("On"), [log, log]]);
    expect(calls.map(({ age, userTurns, fresh }) => [age, userTurns, fresh])).toEqual([
      [2, 1, false],
      [0, 0, true],
      [0, 0, true],
    ]);
    expect(messages.map(({ text }) => text)).toEqual(["Go", "Hm", "On"]);
  });

  test("the facts of each builder", async () => {
    const { calls } = await seen([
      read("a.ts", "one\ntwo\nthree\n", { first: 2 }),
      command("npm test", "no", { exitCode: 1 }),
      edit("a.ts", "two", "2"),
    ]);
    expect(calls[0].lines.slice(1)).toEqual(["2: two", "3: three"]);
    expect(calls.map(({ facts }) => facts)).toMatchObject([
      { kind: "read", reads: [{ path: "/project/a.ts", span: { first: 2, last: 3 }, whole: false }] },
      { kind: "command", command: "npm test", failed: true },
      { kind: "edit", changes: ["/project/a.ts"], quotes: ["two"], written: [{ text: "2" }] },
    ]);
  });

  test("results that were pruned before", async () => {
    const { calls } = await seen([removed(log), shortened(log, { start: 2, end: 12 })]);
    expect(calls.map(({ shown }) => shown)).toMatchObject([
      { state: "removed" },
      { state: "shortened", hidden: [{ start: 2, end: 12 }] },
    ]);
    expect(calls[1].fresh).toBe(false);
  });
});

describe("faults", () => {
  let counter = 0;
  const keep = (call, more = {}) => [{ action: "keep", call: call.id, reason: "needed", ...more }];
  const remembered = new WeakMap();

  test.each<[string, any, RegExp]>([
    ["sorts the calls in place", ({ calls }) => (calls.reverse(), []), /changes its input/],
    ["assigns to a call", ({ calls }) => ((calls[0].text = ""), []), /changes its input/],
    ["deletes an argument", ({ calls }) => (delete calls[0].input.command, []), /changes its input/],
    ["changes its options", (_, options) => (options.age++, []), /changes its input/],
    ["counts its runs", ({ calls }) => keep(calls[0], { reason: `run ${counter++}` }), /not deterministic/],
    ["throws dice", ({ calls }) => (Math.random() < 2 ? keep(calls[0]) : []), /Math\.random/],
    ["reads the clock", ({ calls }) => (new Date().getFullYear() > 2000 ? keep(calls[0]) : []), /new Date/],
    [
      "remembers what a new worker would not know",
      ({ calls: [first] }) => {
        if (!remembered.has(first)) remembered.set(first, first.age);
        return remembered.get(first) === 0 ? keep(first) : [];
      },
      /not deterministic/,
    ],
    ["returns a function", ({ calls }) => keep(calls[0], { why: () => 1 }), /cannot cross a thread/],
    ["returns a promise", async () => [], /not a promise/],
    ["names no call", () => keep({ id: "nowhere" }), /no call has the id "nowhere"/],
    [
      "writes a summary that is longer than the result",
      ({ calls }) => [{ action: "remove", call: calls[0].id, reason: "old", summary: lines(30) }],
      /makes the result of "shell make" larger/,
    ],
    [
      "writes a note that is longer than its gap",
      ({ calls }) => [
        { action: "shorten", call: calls[0].id, reason: "x", gaps: [{ start: 0, end: 1, note: lines(3) }] },
      ],
      /larger/,
    ],
  ])("a strategy that %s fails", async (_, propose, message) => {
    const error = await testStrategy(strategy(propose), [log, log]).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(StrategyFault);
    expect(error.message).toMatch(message);
  });

  test("what the loader would refuse fails", async () => {
    await expect(testStrategy({ ...dropsOld, apiVersion: 3 as 1 }, [log])).rejects.toThrow(/apiVersion/);
    await expect(testStrategy(dropsOld, [log], { options: { age: 0 } })).rejects.toThrow(
      "options.age: expected a whole number from 1 up, found 0",
    );
  });
});
