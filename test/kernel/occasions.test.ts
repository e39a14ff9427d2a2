/** In which requests a strategy with `runsAt` is asked. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { App, call, Chat, read, run, scratch, SONNET, type AppOptions } from "./chat.ts";

/** Its proposal is always refused, which shows that it ran. */
function probe(name: string, runsAt?: string[]) {
  const file = join(scratch(), `${name}.mjs`);
  const traits = JSON.stringify({ apiVersion: 2, name, description: "", runsAt });
  const propose = `({ calls }) => [{ action: "remove", call: calls[0].id, reason: "old" }]`;
  writeFileSync(
    file,
    `export default { ...${traits}, optionsSchema: { type: "object" }, propose: ${propose} };`,
  );
  return pathToFileURL(file).href;
}

const edit = () => call("edit", { filePath: "a.ts" }, "Edit applied successfully.");

async function start(options: AppOptions = {}) {
  const strategies = [probe("always"), probe("firstSend", ["firstSend"]), probe("review", ["review"])];
  const chat = new Chat(new App({ strategies, ...options }));
  const prepare = vi.spyOn(chat.app.kernel, "prepare");
  await chat.say();
  await chat.step(edit());
  const latest = () => prepare.mock.settledResults.at(-1)!.value;
  return { chat, latest, ran: () => latest().refusals.map(({ strategy }) => strategy) };
}

test("while the cache is warm, a review comes with each prompt and at every fourth step", async () => {
  const { chat, ran } = await start();
  const steps = [ran()];
  for (const next of [run("ls"), run("true", {}, ""), edit(), run("pwd")])
    steps.push(await chat.step(next).then(ran));
  expect(steps).toEqual([
    ["always"],
    ["always", "firstSend"],
    ["always"],
    ["always", "review"],
    ["always", "firstSend"],
  ]);
  expect(await chat.say().then(ran)).toEqual(["always", "review"]);
});

test.each<[string, AppOptions, (chat: Chat) => unknown]>([
  ["the cache has expired", {}, (chat) => chat.app.pause()],
  ["there is no cache", { config: { cache: { "*": { enabled: false } } } }, () => {}],
  ["the objective is the smallest context", { config: { objective: "context" } }, () => {}],
  ["a limit is near", {}, (chat) => (chat.model = { ...SONNET, inputLimit: 40 })],
])("and in every request once %s", async (_, options, change) => {
  const { chat, ran } = await start(options);
  change(chat.add("assistant", { calls: [edit()] }));
  expect(await chat.send().then(ran)).toContain("review");
});

test("the sidebar and the list show what is waiting between reviews too", async () => {
  const { chat, latest } = await start({ strategies: BUILT_IN_STRATEGIES });
  await chat.step(run("make"));
  for (let step = 2; step < 8; step++) await chat.step(read(`file${step}.ts`));
  const { waitingTokens } = latest().gauge;
  await chat.step(edit());
  expect([waitingTokens > 0, latest().gauge.waitingTokens]).toEqual([true, waitingTokens]);
  const { id: sessionId, model, messages } = chat;
  const { waiting } = await chat.app.kernel.reports.list({ sessionId, model, messages });
  expect(waiting.map(({ label }) => label)).toContain("bash make");
});

test("a misspelt occasion is named", async () => {
  const { chat } = await start({ strategies: [probe("mine", ["reveiw"])] });
  expect(chat.app.problems.join()).toContain('runsAt[0]: expected "firstSend" or "review", found "reveiw"');
});
