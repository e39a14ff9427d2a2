/** What a fold keeps when the window has no room for all of it. */
import { describe, expect, test } from "vitest";
import { call, read, run, SONNET, text, type Sent } from "./chat.ts";
import { CAP, SMALL, start, tasks, tokensIn, wordsOf, write } from "./folding.ts";

test("when the words alone would not fit, the oldest answers go first, and stay searchable", async () => {
  const chat = await start();
  for (let turn = 0; turn < 40; turn++) {
    await chat.step(run(`job${turn}`));
    chat.add("assistant", { texts: [text(`answer${turn}`, 60)] });
    expect(tokensIn(await chat.say(`Prompt ${turn}.`))).toBeLessThan(SMALL.inputLimit);
  }
  const { blocks } = await chat.send();
  expect(blocks.filter((block) => /^(Prompt|Rule)/.test(block))).toHaveLength(41);
  expect([0, 39].map((turn) => blocks.includes(text(`answer${turn}`, 60)))).toEqual([false, true]);
  const found = await chat.app.kernel.recall.read(chat.id, { pattern: "answer0_7 " }, CAP);
  const id = /m[\da-f]{8}/.exec(found.text)![0];
  expect((await chat.app.kernel.recall.read(chat.id, { id }, CAP)).text).toBe(text("answer0", 60));
});

describe("once the words have outgrown the window", () => {
  test("long pastes go before short rules, and the latest answers stay", async () => {
    const chat = await start();
    await chat.step(call("question", {}, "The user chose PostgreSQL."));
    const requests: Sent[] = [];
    for (let turn = 0; turn < 70; turn++) {
      await chat.step(write(`job${turn}.ts`, text(`job${turn}`)));
      chat.add("assistant", { texts: [text(`answer${turn}`, 20)] });
      requests.push(await chat.say(turn % 2 ? text(`paste${turn}`, 70) : `Rule ${turn}.`));
    }
    expect(requests.at(-1)!.results).toContain("The user chose PostgreSQL.");
    const { blocks } = requests.at(-1)!;
    expect(blocks.filter((block) => block.startsWith("Rule"))).toHaveLength(36);
    expect([1, 69].map((turn) => blocks.includes(text(`paste${turn}`, 70)))).toEqual([false, true]);
    const lacksAnswers = requests.filter(
      (sent, turn) => turn > 5 && !sent.blocks.includes(text(`answer${turn - 5}`, 20)),
    );
    expect(lacksAnswers).toHaveLength(0);
  });

  test.each(["text", "reasoning", "report"])(
    "answers that are mostly %s do not fill it again",
    async (kind) => {
      const chat = await start();
      const shown: number[] = [];
      for (let turn = 0; turn < 90; turn++) {
        await chat.step(write(`job${turn}.ts`, text(`job${turn}`)));
        const bulk = text(`answer${turn}`, 30);
        if (kind === "report") await chat.step(call("task", { turn }, bulk));
        chat.add("assistant", {
          texts: [kind === "text" ? bulk : "Done."],
          reasoning: kind === "reasoning" ? [bulk] : [],
        });
        const { blocks } = await chat.say(`Prompt ${turn}.`);
        shown.push(
          blocks.filter((block) => block.includes("const answer") && !block.startsWith("[dcp")).length,
        );
      }
      const full = shown.findIndex((answers, turn) => answers <= turn);
      expect(Math.max(...shown.slice(full))).toBeLessThan(0.7 * full);
    },
  );
});

test("a digest gives way to words that fit by themselves", async () => {
  const chat = await start();
  const files = Array.from({ length: 6 }, (_, n) => `open${n}.ts`);
  for (let turn = 0; turn < 13; turn++) {
    for (const file of files) await chat.step(write(file, text(`${file}${turn}`, 100)));
    chat.add("assistant", { texts: [text(`answer${turn}`, 70)] });
    await chat.say(`Prompt ${turn}.`);
  }
  const { blocks, notes } = await chat.resume();
  expect(blocks.filter((block) => wordsOf(chat).includes(block))).toEqual(wordsOf(chat));
  expect(notes.at(-1)!.match(/\[dcp All of/g)!.length).toBeLessThan(files.length - 1);
});

test("a remark that a plugin adds to every result does not fill the window, and the project's rules stay", async () => {
  const chat = await start();
  const { result, ...rules } = read("a.ts", {}, "one line");
  const reminder = "<system-reminder>\nInstructions from: AGENTS.md\nUse tabs.\n</system-reminder>";
  await chat.step({ ...rules, result: `${result}\n\n${reminder}` });
  const requests = await tasks(chat, 40, (task) => [
    { ...write(`r${task}.ts`, text(`r${task}`)), result: `Wrote file successfully.\nBudget left: ${task}` },
  ]);
  expect(Math.max(...requests.map(tokensIn))).toBeLessThan(SMALL.compactsAt);
  expect(requests.at(-1)!.results.join()).toContain("Use tabs.");
});

test("a chat without any call is held in the window too", async () => {
  const chat = await start();
  for (let turn = 0; turn < 50; turn++) {
    chat.add("assistant", { texts: [text(`answer${turn}`, 80)] });
    expect(tokensIn(await chat.say(`Prompt ${turn}.`))).toBeLessThan(SMALL.inputLimit);
  }
});

describe("a todo list with a plugin's remark", () => {
  const todos = (version: number, remark: string) => {
    const list = Array.from({ length: 12 }, (_, n) => ({
      content: `list${version} item ${n}`,
      status: "pending",
    }));
    return call("todowrite", { todos: list }, `${JSON.stringify(list, null, 2)}\n${remark}`);
  };

  test("does not fill the window if the remark changes", async () => {
    const requests = await tasks(await start(), 60, (task) => [todos(task, `Budget left: ${task}`)]);
    expect(Math.max(...requests.map(tokensIn))).toBeLessThan(SMALL.compactsAt);
  });

  test("gives way to the next if it does not", async () => {
    const chat = await start({}, { model: SONNET });
    await tasks(chat, 3, (task) => [todos(task, "Mind the budget.")]);
    await tasks(chat, 10);
    const { results } = await chat.resume();
    expect(new Set(results.join().match(/list\d/g))).toEqual(new Set(["list2"]));
  });
});

test("the project's rules stay also if the only step that has them is large", async () => {
  const chat = await start();
  const { result, ...rules } = read("a.ts", {}, "one line");
  const reminder = "<system-reminder>\nInstructions from: AGENTS.md\nUse tabs.\n</system-reminder>";
  await chat.step({ ...rules, result: `${result}\n\n${reminder}` }, write("big.ts", text("big", 400)));
  await tasks(chat, 30, (task) => [call("task", { task }, text(`report${task}`, 40))]);
  expect((await chat.send()).results.join()).toContain("Use tabs.");
});

test("one large step takes no prompt that still fits beside it", async () => {
  const chat = await start();
  for (let turn = 0; turn < 12; turn++) {
    await chat.step(write(`job${turn}.ts`, text(`job${turn}`)));
    chat.add("assistant", { texts: ["Done."] });
    await chat.say(text(`rule${turn}`, 20));
  }
  const sent = await chat.step(write("huge.ts", text("huge", 1250)));
  expect(sent.blocks.filter((block) => block.startsWith("export const rule"))).toHaveLength(12);
  expect(tokensIn(sent)).toBeLessThan(SMALL.compactsAt);
});
