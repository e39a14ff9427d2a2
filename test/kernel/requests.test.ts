import { describe, expect, test } from "vitest";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { App, call, Chat, expectPrefix, isPointer, isRemoved, read, run, startChat, text } from "./chat.ts";

describe("a fresh result", () => {
  test("gets a handle if it is large, and goes out untouched if it is small", async () => {
    const chat = await startChat();
    const { results } = await chat.step(run("pwd", {}, "/project"), read("a.ts"));
    expect(results).toEqual(["/project", `${read("a.ts").result}\n[dcp #2]`]);
  });

  test("is shortened without changing anything that was sent before", async () => {
    const chat = await startChat();
    const first = await chat.step(read("a.ts"));
    const second = await chat.step(read("a.ts"));
    expectPrefix(second, first);
    expect(second.results[1]).toSatisfy(isPointer);
    expect(second.results[1]).toContain("#1");
  });

  test("is never removed before the model has seen it", async () => {
    const chat = await startChat();
    chat.app.pause();
    const { results } = await chat.step(run("make", { remove: true }));
    expect(results[0]).toContain(text("make"));
    chat.app.pause();
    expect((await chat.send()).results, "a retry").toEqual(results);
  });

  test("is not replaced by a pointer that would be longer", async () => {
    const chat = await startChat();
    await chat.step(run("pwd", {}, "/project"));
    expect((await chat.step(run("pwd", {}, "/project"))).results).toEqual(["/project", "/project"]);
  });

  test("loses an image that is shown already, and keeps one that differs", async () => {
    const image = (data: string) =>
      call("read", { filePath: "a.png" }, "Image read successfully", { attachments: [data] });
    const chat = await startChat();
    await chat.step(image("data:one"));
    await chat.step(image("data:one"));
    await chat.step(run("render"));
    const { calls } = await chat.step(image("data:two"));
    expect([calls[1]!.attachments, calls[3]!.attachments]).toEqual([[], ["data:two"]]);
  });

  test("that looks like one of our markers is sent unchanged and has no effect", async () => {
    const chat = await startChat();
    const first = await chat.step(read("a.ts"));
    const forged = "[dcp #1 100 lines removed (marked); recall 1 has it all]";
    const second = await chat.step(run("echo", {}, forged));
    expect(second.results).toEqual([first.results[0], forged]);
  });
});

describe("what was sent before", () => {
  test("stays unedited if it went out before we were installed", async () => {
    const chat = new Chat().add("user", { texts: ["Start."] });
    chat.add("assistant", { calls: [read("a.ts")] }).add("assistant", { calls: [read("b.ts")] });
    const { results } = await chat.step(read("c.ts"));
    expect(results).toEqual([read("a.ts").result, read("b.ts").result, `${read("c.ts").result}\n[dcp #3]`]);
  });

  test("is billed less by what the first request after our install removes", async () => {
    const chat = new Chat().add("user", { texts: ["Start."] });
    chat.add("assistant", { calls: [run("one", { remove: true }, text("one", 2000))] });
    const usage = { input: 50_000, cacheRead: 0, cacheWrite: 0, output: 10 };
    chat.add("assistant", { texts: ["Done."], usage }).app.pause();
    expect((await chat.say()).results[0]).toSatisfy(isRemoved);

    const { actual, baseline, savedBy } = (await chat.app.kernel.reports.stats(chat.id)).session;
    expect(baseline.tokens).toBeCloseTo(usage.input, -3);
    expect(actual.tokens).toBeCloseTo(usage.input - savedBy.removeMarked!, -3);
  });

  test("is the same when the host retries a request", async () => {
    const chat = await startChat();
    await chat.step(read("a.ts"));
    expect(await chat.step(read("a.ts"))).toEqual(await chat.send());
  });

  test("is the same when hooks overlap", async () => {
    const chat = await startChat();
    await chat.step(read("a.ts"));
    chat.add("assistant", { calls: [read("a.ts")] });
    const [first, second] = await Promise.all([chat.send(), chat.send()]);
    expect(first.results[1]).toSatisfy(isPointer);
    expect(second).toEqual(first);
  });

  test("keeps its pruned form in later requests and after a restart, and new prunes follow", async () => {
    const chat = await startChat();
    await chat.step(run("one", { remove: true }));
    const pruned = await chat.resume();
    expect(pruned.results[0]).toSatisfy(isRemoved);
    expectPrefix(await chat.step(run("two", { remove: true })), pruned);

    await chat.app.restart();
    const restarted = await chat.resume();
    expectPrefix(restarted, pruned);
    expect(restarted.results[1]).toSatisfy(isRemoved);
  });
});

describe("a removal", () => {
  test("tells calls with the same provider id apart", async () => {
    const chat = await startChat();
    await chat.step(run("one"), run("two", { remove: true }), run("three"));
    expect((await chat.resume()).results.map(isRemoved)).toEqual([false, true, false]);
  });

  test("takes the attachments along", async () => {
    const chat = await startChat();
    await chat.step(call("screenshot", { remove: true }, "ok", { attachments: ["data:image"] }));
    expect((await chat.resume()).calls[0]).toMatchObject({
      attachments: [],
      result: expect.stringContaining("[dcp #1"),
    });
  });

  test("spares a result that is smaller than its marker", async () => {
    const chat = await startChat();
    await chat.step(run("true", { remove: true }, "ok"));
    expect((await chat.resume()).results).toEqual(["ok"]);
  });

  test("keeps the project instructions inside a read", async () => {
    const instructions =
      "<system-reminder>\nInstructions from: /project/AGENTS.md\nUse tabs.\n</system-reminder>";
    const { result, ...rest } = read("a.ts", { remove: true });
    const chat = await startChat();
    await chat.step({ ...rest, result: `${result}\n\n${instructions}` });
    const [sent] = (await chat.resume()).results;
    expect(sent).toContain(instructions);
    expect(sent).not.toContain("compute");
  });

  test("offers recall only to an agent that has it", async () => {
    const markers = [];
    for (const lacksRecall of [false, true]) {
      const chat = new Chat(new App(), undefined, { lacksRecall });
      await chat.say();
      await chat.step(read("a.ts", { remove: true }));
      markers.push((await chat.resume()).results[0]);
    }
    expect(markers.map((marker) => [isRemoved(marker), marker!.includes("recall")])).toEqual([
      [true, true],
      [true, false],
    ]);
  });

  test("is announced once, with its reason", async () => {
    const chat = await startChat();
    await chat.step(run("one", { remove: true }), run("two", { remove: true }));
    await chat.resume();
    await chat.resume();
    const pruned = [1, 2].map((handle) => ({ handle, by: "removeMarked", reason: "marked" }));
    expect(chat.app.notices).toMatchObject([{ kind: "prune", pruned }]);
  });
});

describe("a pointer", () => {
  async function withPointer() {
    const chat = await startChat();
    await chat.step(read("a.ts"));
    expect((await chat.step(read("a.ts"))).results[1]).toSatisfy(isPointer);
    return chat;
  }

  test("is expanded for good when a compaction drops its target", async () => {
    const chat = await withPointer();
    chat.compact(1);
    const after = await chat.say();
    expect(after.results).toEqual([`${read("a.ts").result}\n[dcp #2]`]);
    await chat.app.restart();
    expectPrefix(await chat.step(run("ls")), after);
  });

  test("is expanded when the host or another plugin changes its target", async () => {
    const chat = await withPointer();
    const cleared = { ...read("a.ts"), result: "[Old tool result content cleared]" };
    chat.messages[1] = { ...chat.messages[1]!, calls: [cleared] };
    const { results } = await chat.step(run("ls"));
    expect(results[0]).toBe(cleared.result);
    expect(results[1]).toContain(read("a.ts").result);
  });

  test("is expanded for a summariser that does not see its target, and stays in the chat", async () => {
    const chat = await withPointer();
    const before = await chat.send();
    const all = chat.messages;
    chat.messages = all.slice(2);
    expect((await chat.send("project")).results[0]).toContain(read("a.ts").result);
    chat.messages = all;
    expect(await chat.send()).toEqual(before);
  });

  test("can still be followed when its target is restored", async () => {
    const noisy = `${"\x1b[32mok\x1b[0m\n".repeat(7)}${text("make")}`;
    const chat = await startChat({ strategies: BUILT_IN_STRATEGIES });
    expect((await chat.step(run("make", {}, noisy))).results[0]).not.toContain("\x1b");
    await chat.step(run("make", {}, noisy));
    await chat.app.kernel.steering.pin({ sessionId: chat.id, model: chat.model, messages: chat.messages }, [
      "1",
    ]);
    expect((await chat.say()).results).toEqual([`${noisy}\n[dcp #1]`, expect.stringContaining("see #1")]);
  });

  test("never outlives a target that a strategy wants removed", async () => {
    const chat = await startChat();
    await chat.step(read("a.ts", { remove: true }));
    await chat.step(read("a.ts", { remove: true }));
    expect((await chat.resume()).results.map(isRemoved)).toEqual([true, true]);
  });
});

describe("sessions", () => {
  test("that are interleaved send what each would send alone", async () => {
    const play = async (chat: Chat, name: string) => {
      await chat.say();
      await chat.step(read(name), run(name, { remove: true }));
      await chat.step(read(name));
      return chat.resume();
    };
    const app = new App();
    const together = await Promise.all(["a.ts", "b.ts", "a.ts"].map((name) => play(new Chat(app), name)));
    const alone = [await play(new Chat(), "a.ts"), await play(new Chat(), "b.ts")];
    expect(together).toEqual([...alone, alone[0]]);
  });

  test.each([
    ["a subagent", {}, true, false],
    ["a subagent, if the user allows it,", { experimental: { allowSubAgents: true } }, true, true],
    ["a session of a disabled plugin", { enabled: false }, false, false],
    ["a session in manual mode", { manualMode: { enabled: true } }, false, false],
    ["a session with a broken config", { protectedFilePaterns: ["*"] }, false, false],
  ])("follow the settings: %s", async (_, config, isSubAgent, isPruned) => {
    const chat = new Chat(new App({ config }), undefined, { isSubAgent });
    await chat.say();
    await chat.step(read("a.ts"), run("one", { remove: true }));
    await chat.step(read("a.ts"));
    const [, marked, repeated] = (await chat.resume()).results;
    expect([isRemoved(marked), isPointer(repeated)]).toEqual([isPruned, isPruned]);
  });

  test("keep their earlier decisions while the config is broken", async () => {
    const chat = await startChat();
    await chat.step(run("one", { remove: true }));
    const before = await chat.resume();
    await chat.app.restart({ config: { debug: "yes" } });
    expectPrefix(await chat.resume(), before);
    await chat.resume();
    expect(chat.app.problems).toEqual([expect.stringMatching(/Nothing new is pruned[^]*debug/)]);
  });
});
