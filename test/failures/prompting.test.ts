import { expect, test } from "vitest";
import { call, read, run, text } from "../kernel/chat.ts";
import { openDesk } from "../conformance/desk.ts";
import { NUDGING, nudgesIn, sizeOf, startWork, work } from "./work.ts";

test("with nothing to prune, nothing is added to a request", async () => {
  const chat = await startWork(NUDGING);
  await chat.step(call("skill", {}, text("manual", 2000)));
  const requests = await work(chat, 12, 3);

  expect(requests.at(-1)!.blocks.join()).not.toContain("[dcp");
});

test("attempts that are refused bring no more reminders than silence does", async () => {
  const remindersWith = async (tool: string) => {
    const desk = await openDesk({ config: NUDGING, strategies: [] });
    for (let round = 0; round < 8; round++) {
      await work(desk.chat, 2, 600);
      if (tool === "discard") await desk.use(tool, { ids: ["999"] });
      else await desk.chat.step(call(tool, {}, "Nothing."));
    }
    return nudgesIn(await desk.chat.send());
  };
  const whenSilent = await remindersWith("todoread");

  expect(whenSilent).toBeGreaterThan(0);
  expect(await remindersWith("discard")).toBeLessThanOrEqual(whenSilent);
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

test("notes on notes never grow the request", async () => {
  const desk = await openDesk({ strategies: [] });
  await desk.work(run("build", {}, text("build", 800)));
  const whole = await desk.chat.send();
  const first = await desk.use("extract", { ids: ["1"], distillation: ["It builds."] });
  const second = await desk.use("extract", { ids: ["1-2"], distillation: ["It builds, as noted."] });

  expect(sizeOf(first)).toBeLessThan(sizeOf(whole) / 10);
  expect(second.reply).toBe("Skipped #1: already pruned.\nSkipped #2: protected tool.");
  expect(second.results.slice(0, 2)).toEqual(first.results);
});
