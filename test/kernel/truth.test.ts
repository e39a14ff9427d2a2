/** What an edit leaves is true, and there is a way back from it. */
import { describe, expect, test } from "vitest";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { NUDGING, nudgesIn, startWork, work } from "../failures/work.ts";
import {
  App,
  call,
  Chat,
  fixture,
  isPointer,
  isRemoved,
  read,
  run,
  SONNET,
  startChat,
  text,
} from "./chat.ts";

const sized = (sent: { calls: { attachments: readonly string[] }[] }) =>
  sent.calls.flatMap(({ attachments }) => attachments);
const screenshot = (n: number, bytes: number) =>
  call("screenshot", { n }, "Taken.", { attachments: [`data:image/png;base64,${n}`.padEnd(bytes, "A")] });

describe("a pointer to a call without a handle", () => {
  const pods = (state: string) => run("kubectl get pods", {}, text(state, 8));

  test("never fits a nearer call of the same name", async () => {
    const thirds = [];
    for (const last of ["a", "b"]) {
      const chat = await startChat();
      await chat.step(pods("a"));
      await chat.step(pods("b"));
      thirds.push((await chat.step(pods(last))).results[2]);
    }
    expect(thirds).toEqual([
      pods("a").result,
      expect.stringContaining("see the last bash kubectl get pods above"),
    ]);
  });
});

test("the lines that a prune keeps stay without their escape codes", async () => {
  const chat = await startChat({ strategies: [fixture("as-told")] });
  const lines = text("x").split("\n");
  const trims = lines.map((line, index) => ({ line: index, text: line }));
  const told = {
    fresh: { action: "shorten", trims },
    later: { action: "remove", keep: [{ start: 3, end: 4 }] },
  };
  await chat.step(run("build", told, lines.map((line) => `\x1b[1m\x1b[31m${line}\x1b[0m`).join("\n")));
  const [result] = (await chat.resume()).results;
  expect(result!.split("\n").slice(0, 3)).toEqual([
    "[dcp 3 lines removed]",
    lines[3],
    "[dcp 96 lines removed]",
  ]);
});

describe("without recall", () => {
  test("only what is safe to repeat goes, and no marker says to repeat anything else", async () => {
    const chat = new Chat(new App(), undefined, { lacksRecall: true });
    await chat.say();
    await chat.step(run("bash key.sh", { remove: true }), read("a.ts", { remove: true }), run("make"));
    await chat.step(run("make"));
    const { results } = await chat.resume();
    expect(results[0]).toContain(run("bash key.sh").result);
    expect(results[1]).toMatch(/removed \(marked\); repeat the call to see it all\]$/);
    expect(results[3]).toMatch(/see #3\]\n\[dcp #4 shortened\]$/);
  });

  test("an agent that takes over gets back what it could not fetch", async () => {
    const first = await startChat();
    await first.step(run("bash key.sh", { remove: true }), read("a.ts", { remove: true }));
    expect((await first.resume()).results.map(isRemoved)).toEqual([true, true]);
    const second = Object.assign(new Chat(first.app, first.id, { lacksRecall: true }), {
      messages: first.messages,
    });
    const { results } = await second.send();
    expect(results).toEqual([run("bash key.sh").result, expect.stringContaining("repeat the call")]);
  });
});

test("a provider that takes no edit of what it was sent still gets pointers", async () => {
  const chat = await startChat({}, { model: { ...SONNET, isAppendOnly: true } });
  await chat.step(read("a.ts", { remove: true }));
  await chat.step(read("a.ts", { remove: true }));
  const { results } = await chat.resume();
  expect([isRemoved(results[0]), isPointer(results[1])]).toEqual([false, true]);
});

describe("a request stays within the provider's limit", () => {
  test.each([
    ["on bytes", {}, 1_000_000, (images: string[]) => images.join("").length < 10 * 2 ** 20],
    ["on attachments", { "*": { attachments: 6 } }, 100, (images: string[]) => images.length <= 6],
  ])("%s, whatever the cache costs", async (_, requestLimits, bytes, fits) => {
    const chat = await startChat({ strategies: BUILT_IN_STRATEGIES, config: { requestLimits } });
    await chat.step(call("skill", {}, text("manual", 8000)));
    for (let step = 0; step < 20; step++) {
      const images = sized(await chat.step(screenshot(step, bytes)));
      expect([fits(images), images.at(-1)]).toEqual([true, screenshot(step, bytes).attachments[0]]);
    }
  });
});

describe("a nudge", () => {
  const quiet = { ...NUDGING, strategies: { stale: { enabled: false } } };

  test("comes only to an agent that has one of the tools", async () => {
    const nudges = [];
    for (const pruningTools of [undefined, ["extract"] as const]) {
      const chat = Object.assign(await startWork(quiet), { traits: { pruningTools } });
      nudges.push(
        (await work(chat, 6, 1500))
          .at(-1)!
          .results.join()
          .match(/any of these, \w+ them/)?.[0],
      );
    }
    expect(nudges).toEqual([undefined, "any of these, extract them"]);
  });

  test("does not count the calls from before a compaction", async () => {
    const chat = await startWork({
      ...quiet,
      tools: { settings: { nudgeEnabled: true, nudgeFrequency: 5 } },
    });
    await work(chat, 4, 1500);
    chat.compact(2);
    await chat.say();
    expect((await work(chat, 5, 1500)).map(nudgesIn)).toEqual([0, 0, 0, 0, 1]);
  });

  test("never names what a later result points to", async () => {
    const chat = await startWork({
      ...quiet,
      tools: { settings: { nudgeEnabled: true, nudgeFrequency: 6 } },
    });
    const large = read("large.ts", {}, text("large", 4000));
    await chat.step(large);
    await chat.step(read("large.ts", { limit: 20 }, text("large", 20)));
    const nudge = (await work(chat, 8, 1500))
      .at(-1)!
      .results.join("\n")
      .match(/^\[dcp If you.*/m)![0];
    expect(nudge).not.toContain("large.ts");
  });
});

describe("a strategy that the user has added", () => {
  const strategies = [fixture("as-told")];

  test("can condense a fresh result, in marked lines, and recall has the original", async () => {
    const chat = await startChat({ strategies });
    const tests = run("npm test", { fresh: { action: "condense", summary: "400 tests passed\nin 3 s" } });
    expect((await chat.step(tests)).results[0]).toBe(
      "[dcp 400 tests passed]\n[dcp in 3 s]\n[dcp #1 100 lines removed (told); recall 1 has it all]",
    );
    const recalled = await chat.app.kernel.recall.read(chat.id, { id: "1" }, { lines: 2000, bytes: 50_000 });
    expect(recalled.text).toBe(tests.result);
  });

  test("keeps its summary where another strategy would leave nothing", async () => {
    const chat = await startChat({ strategies: [...strategies, fixture("remove-marked")] });
    await chat.step(
      run("job", { remove: true, later: { action: "remove", summary: "all 12 jobs ended well" } }),
    );
    expect((await chat.resume()).results[0]).toContain("[dcp all 12 jobs ended well]");
  });
});
