import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, SOURCE_FOLDERS } from "../e2e/support/files.ts";
import { Chat, App, run, SONNET, text } from "../kernel/chat.ts";
import { startWork, work } from "./work.ts";

function longHistory(app: App) {
  const chat = new Chat(app).add("user", { texts: ["Start."] });
  const output = text("line", 240);
  for (let step = 0; step < 1000; step++) chat.add("assistant", { calls: [run(`job${step}`, {}, output)] });
  return chat;
}

test("opening ten million characters lets the event loop turn, and waits for no count past the deadline", async () => {
  const chat = longHistory(new App({ config: { workers: { deadlineMs: 1 } } }));
  let turns = 0;
  let ticker = setImmediate(function tick() {
    turns++;
    ticker = setImmediate(tick);
  });
  const { results } = await chat.send().finally(() => clearImmediate(ticker));

  expect(results.join("").length).toBeGreaterThan(10_000_000);
  expect(turns).toBeGreaterThan(10);
  expect(chat.app.problems).toEqual([expect.stringContaining("the scan took more than 1 ms")]);
});

test("no source can reach the network, or start a session of its own", () => {
  const reachesOut =
    /["'](node:)?(https?|http2|net|tls|dgram|dns)["']|(?<![#\w])fetch\(|WebSocket|session\.(create|fork|generate)\(/;
  const files = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(CHECKOUT, folder), { recursive: true, encoding: "utf8" }).map((file) =>
      join(CHECKOUT, folder, file),
    ),
  ).filter((file) => file.endsWith(".ts"));

  expect(files.length).toBeGreaterThan(100);
  expect(files.filter((file) => reachesOut.test(readFileSync(file, "utf8")))).toEqual([]);
});

test("no saving is counted against a request that the host would have compacted first", async () => {
  const chat = await startWork({}, { ...SONNET, inputLimit: 30_000, compactsAt: 25_000 });
  await work(chat, 60);
  const { baseline, requests } = (await chat.app.kernel.reports.stats(chat.id)).session;

  expect(baseline.tokens / requests).toBeLessThan(25_000);
});
