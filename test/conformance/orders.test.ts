import { mkdirSync, rmSync } from "node:fs";
import { encode } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { pluginPrompt } from "../../host-shared/index.ts";
import { ConfigSource } from "../../kernel/index.ts";
import { BOUND_OPUS, call, expectPrefix, isRemoved, read, run, text } from "../kernel/chat.ts";
import { openDesk } from "./desk.ts";

const large = (name: string) => run(name, {}, text(name, 800));
const small = (name: string) => run(name, {}, text(name, 20));

describe("the prompt", () => {
  async function promptWith(values: Record<string, unknown>) {
    const config = ConfigSource.of(values);
    return pluginPrompt((await config.current()).config);
  }

  test("stays under 500 tokens, schemas included", async () => {
    expect(encode(await promptWith({})).length).toBeLessThan(500);
  });

  test.each(["discard", "extract"])("does not mention %s when it is off", async (tool) => {
    expect(await promptWith({})).toContain(tool);
    expect(await promptWith({ tools: { [tool]: { enabled: false } } })).not.toContain(tool);
  });
});

describe("discard", () => {
  test("a large recent result goes with the next request, and stays gone", async () => {
    const desk = await openDesk();
    await desk.work(small("a"), large("b"));
    const sent = await desk.use("discard", { ids: ["noise", "2"] });

    expect(sent.reply).toMatch(/^Removed from the next request on: #2 \([\d.]+K tokens\)\.$/);
    expect(sent.results.map(isRemoved)).toEqual([false, true, false]);
    expectPrefix(await desk.chat.step(small("c")), sent);
  });

  test("a small old result waits for the next prune, across a restart", async () => {
    const desk = await openDesk();
    await desk.work(small("a"), large("b"), large("c"), large("d"));
    const sent = await desk.use("discard", { ids: ["#1"] });
    expect(sent.reply).toMatch(/^Will go at the next prune.*#1 /);
    expect(isRemoved(sent.results[0])).toBe(false);

    await desk.chat.app.restart();
    expect(isRemoved((await desk.chat.resume()).results[0])).toBe(true);
  });

  test("names each id that it skips, and applies the others", async () => {
    const desk = await openDesk({ config: { protectedFilePatterns: ["*.env"] } });
    await desk.work(read("prod.env"), call("skill", {}, text("skill")), run("ls", {}, "ok"), large("a"));
    await desk.use("discard", { ids: ["4"] });
    await desk.work(large("b"));
    const { reply, results } = await desk.use("discard", { ids: ["1-4", "3x", "99", "6"] });

    expect(reply.split("\n").slice(1)).toEqual([
      'Skipped "3x": not an id.',
      "Skipped #99: unknown id.",
      "Skipped #1: protected file.",
      "Skipped #2: protected tool.",
      "Skipped #4: already pruned.",
      "Skipped #3: too little to save.",
    ]);
    expect(results.slice(0, 6).map(isRemoved)).toEqual([false, false, false, true, false, true]);
  });

  test("an endless range costs no more than the session's own calls", async () => {
    const desk = await openDesk();
    await desk.work(large("a"));
    expect((await desk.use("discard", { ids: [`1-${"9".repeat(30)}`] })).reply).toContain("on: #1 ");
  });

  test("a result goes only together with a later one that points to it", async () => {
    const desk = await openDesk();
    await desk.work(large("a"), large("a"));
    expect((await desk.use("discard", { ids: ["1"] })).reply).toBe(
      "Skipped #1: a later result points to it.",
    );
    expect((await desk.use("discard", { ids: ["1-2"] })).results.slice(0, 2).map(isRemoved)).toEqual([
      true,
      true,
    ]);
  });

  test("undoing the call undoes the order", async () => {
    const desk = await openDesk();
    await desk.work(large("a"));
    await desk.use("discard", { ids: ["1"] });
    desk.chat.messages.pop();
    expect((await desk.chat.say()).results[0]).toContain(text("a", 800));
  });

  test("without ids it is an error", async () => {
    const desk = await openDesk();
    await expect(desk.execute("discard", { ids: ["completion"] })).rejects.toThrow("at least one id");
  });

  test("an order that cannot be stored is an error, and is not carried out", async () => {
    const desk = await openDesk();
    await desk.work(large("a"));
    const { ledgerFile } = desk.chat;
    rmSync(ledgerFile);
    mkdirSync(ledgerFile);

    await expect(desk.execute("discard", { ids: ["1"] })).rejects.toThrow("Nothing was changed");
    for (const command of ["sweep", "pin 1", "manual on"])
      expect(await desk.type(command)).toContain("Nothing was changed");
    expect(isRemoved((await desk.chat.resume()).results[0])).toBe(false);
  });

  test("while the config is broken it names the mistake", async () => {
    const desk = await openDesk({ config: { protectedFilePatterns: "*.env" } });
    await desk.work(large("a"));
    await expect(desk.execute("discard", { ids: ["1"] })).rejects.toThrow(/mended.*protectedFilePatterns/s);
  });

  test("promises nothing for the open turn of a model with bound reasoning", async () => {
    const desk = await openDesk({}, { model: BOUND_OPUS, thinks: true });
    await desk.work(large("a"));
    const sent = await desk.use("discard", { ids: ["1"] });
    expect(sent.reply).toContain("Will go at the next prune");
    expect(sent.reasoning).toHaveLength(2);
    expect(isRemoved((await desk.chat.resume()).results[0])).toBe(true);
  });
});

describe("extract", () => {
  const NOTE = "The tests fail in the parser.";

  test("a range's note stands once, and the other results refer to it", async () => {
    const desk = await openDesk();
    await desk.work(run("a"), large("b"), run("c"));
    const { results } = await desk.use("extract", { ids: ["1-3"], distillation: [NOTE] });

    expect(results.map((result) => result.includes(NOTE))).toEqual([false, true, false, false]);
    for (const index of [0, 2]) expect(results[index]).toContain("folded into the extract notes");
    expect(results.join()).not.toContain("compute");
  });

  test("pairs notes with ids by position", async () => {
    const desk = await openDesk();
    await desk.work(large("a"), large("b"));
    const { results } = await desk.use("extract", { ids: ["2", "1"], distillation: ["about b", "about a"] });
    expect(results[0]).toContain("about a");
    expect(results[1]).toContain("about b");
  });

  test("refuses a note that is empty or larger than what it replaces", async () => {
    const desk = await openDesk();
    await desk.work(small("a"), small("b"), large("c"));
    const distillation = [text("note", 40), " ", NOTE];
    const { reply, results } = await desk.use("extract", { ids: ["1", "2", "3"], distillation });

    expect(reply).toContain("Skipped #1: the note is larger than what it replaces.");
    expect(reply).toContain("Skipped #2: the note is empty.");
    expect(results.map((result) => result.includes("compute"))).toEqual([true, true, false, false]);
  });

  test("notes that do not match the ids are an error", async () => {
    const desk = await openDesk();
    const input = { ids: ["1", "2", "3"], distillation: ["a", "b"] };
    await expect(desk.execute("extract", input)).rejects.toThrow("there are 2 for 3");
  });

  test("after /dcp compress it goes at once, whatever the cache costs", async () => {
    const desk = await openDesk();
    await desk.work(small("a"), large("b"), large("c"), large("d"));
    desk.endTurn();
    const { prompt } = await desk.features.command!.run(desk.chat.id, "compress the  parser");
    expect(prompt).toMatch(/extract.*Focus: the parser$/);

    await desk.chat.say(prompt);
    expect((await desk.use("extract", { ids: ["1"], distillation: [NOTE] })).results[0]).toContain(NOTE);
  });
});

describe("the marker guard", () => {
  async function afterDiscard(...earlier: ReturnType<typeof call>[]) {
    const desk = await openDesk();
    await desk.work(large("a"), large("b"), ...earlier);
    const { results } = await desk.use("discard", { ids: ["2"] });
    const guard = (added: string[], quoted: string[] = []) =>
      desk.features.guardEdit!({ sessionId: desk.chat.id, tool: "write", added, quoted });
    return { desk, guard, marker: results[1] };
  }

  test("refuses a marker that was sent, even indented and after a restart, and names the way back", async () => {
    const { desk, guard, marker } = await afterDiscard();
    await desk.chat.app.restart();
    expect(await guard(["code", `  ${marker}\r`])).toMatch(/^Nothing was written.*recall 2/);
    expect(await guard(["[dcp #1]"])).toContain("without that line");
  });

  test("lets pass what was never sent, what only mentions a marker, and what a file holds already", async () => {
    const { guard, marker } = await afterDiscard(read("doc.md", {}, "[dcp #1]"));
    expect(await guard(["[dcp #70]", `// like ${marker}`, "[dcp #1]"])).toBeUndefined();
    expect(await guard([marker], [marker])).toBeUndefined();
  });

  test("refuses the line that ends a page of recall", async () => {
    const { desk, guard } = await afterDiscard();
    desk.cap = { lines: 50, bytes: 51_200 };
    const { reply } = await desk.use("recall", { id: "2" });
    expect(await guard(reply.split("\n"))).toContain("[dcp recall: more");
  });
});
