import { expect, test } from "vitest";
import { call, read, text } from "../kernel/chat.ts";
import { NUDGING, startWork, work } from "./work.ts";

test("with nothing to prune, nothing is added to a request", async () => {
  const chat = await startWork(NUDGING);
  await chat.step(call("skill", {}, text("manual", 2000)));
  const requests = await work(chat, 12, 3);

  expect(requests.at(-1)!.blocks.join()).not.toContain("[dcp");
});

test("manual mode prunes and suggests nothing, even with a cold cache and a limit in sight", async () => {
  const chat = await startWork({ ...NUDGING, manualMode: { enabled: true }, contextLimit: 20_000 });
  await chat.step(read("a.ts"));
  await work(chat, 8, 600);
  await chat.step(read("a.ts"));
  const { results } = await chat.resume();

  expect(results.map((result) => result.replace(/\n\[dcp #\d+\]$/, ""))).toEqual(
    chat.messages.flatMap(({ calls }) => calls.map(({ result }) => result)),
  );
  expect(chat.app.notices).toEqual([]);
});
