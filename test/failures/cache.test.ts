import { expect, test } from "vitest";
import { call, SONNET, text } from "../kernel/chat.ts";
import { cacheBreaks, NUDGING, sizeOf, startWork, work } from "./work.ts";

test("a busy session without a pause is pruned, and only an announced prune changes what was sent", async () => {
  const chat = await startWork(NUDGING);
  const requests = await work(chat, 80);
  const prunes = chat.app.notices.filter((notice) => notice.kind === "prune" && notice.pruned.length > 0);

  expect(prunes.length).toBeGreaterThan(0);
  expect(cacheBreaks(requests)).toHaveLength(prunes.length);
  expect(sizeOf(requests.at(-1)!)).toBeLessThan(0.7 * 80 * sizeOf(requests[0]!));
});

test("results and reasoning that grow older do not leave one by one", async () => {
  const requests = await work(await startWork(), 80);

  expect(cacheBreaks(requests).length).toBeLessThanOrEqual(4);
  expect(requests.at(-1)!.reasoning).toHaveLength(80);
});

test("under lasting pressure each prune is deep, and the requests after it hold still", async () => {
  const chat = await startWork({}, { ...SONNET, inputLimit: 30_000 });
  const requests = await work(chat, 50);
  const breaks = cacheBreaks(requests);

  expect(breaks.length).toBeGreaterThan(1);
  for (const [nth, at] of breaks.entries()) {
    expect(sizeOf(requests[at]!)).toBeLessThan(0.7 * sizeOf(requests[at - 1]!));
    expect(at - (breaks[nth - 1] ?? 0)).toBeGreaterThan(5);
  }
});

test("near a limit, the cache is not broken for the little that can go", async () => {
  const chat = await startWork({ contextLimit: 20_000 });
  await work(chat, 1, 30);
  await chat.step(call("skill", {}, text("manual", 3000)));

  expect(cacheBreaks(await work(chat, 5, 30))).toEqual([]);
});

test("a free model of an unknown provider is pruned too, and as rarely", async () => {
  const prices = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const chat = await startWork({}, { providerId: "local", modelId: "homebrew-7b", prices });
  const { length } = cacheBreaks(await work(chat, 80));

  expect(length).toBeGreaterThan(0);
  expect(length).toBeLessThanOrEqual(4);
});
