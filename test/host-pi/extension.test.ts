import { expect, onTestFinished, test, vi } from "vitest";
import { toModel } from "../../host-pi/models.ts";
import { openChat, type Chat } from "../conformance/chat.ts";
import { SMALL_LOCAL } from "../conformance/driver.ts";
import { run, text } from "../kernel/chat.ts";
import { asText } from "./builders.ts";
import { openSession, pi } from "./driver.ts";

const MINUTE = 60_000;

/** A session with one result that goes as soon as the cache is cold. */
async function afterTurn(change: (messages: any[]) => any[] = (messages) => messages) {
  const chat: Chat = await openChat(pi);
  const session = await openSession(chat.app, chat.id);
  onTestFinished(() => session.emit("session_shutdown"));
  async function send(): Promise<string> {
    const messages = change(session.context.sessionManager.buildSessionProjection().messages);
    return JSON.stringify(await session.emit("context_with_system", { messages }));
  }
  chat.add("user", { text: "Start." });
  for (const each of [
    run("old", { remove: true }, text("old", 40)),
    ...[..."abcde"].map((name) => run(name, {}, text(name, 400))),
  ]) {
    chat.add("assistant", { calls: [each] });
    await send();
  }
  chat.add("assistant", { text: "Done." });
  const isPrunedAfter = async (ms: number) => {
    chat.app.now += ms;
    chat.add("user", { text: "Go on." });
    return (await send()).includes("removed");
  };
  return { ...session, app: chat.app, isPrunedAfter };
}

test("a cache that pi has kept warm is not taken for cold", async () => {
  const { app, context, isPrunedAfter } = await afterTurn();
  const entry = {
    type: "usage",
    kind: "cache_warm",
    timestamp: new Date(app.now + 9 * MINUTE).toISOString(),
  };
  Object.assign(context.sessionManager, { getLeafEntry: () => entry });
  expect(await isPrunedAfter(10 * MINUTE)).toBe(false);
  expect(await isPrunedAfter(6 * MINUTE)).toBe(true);
});

test("what another extension adds to each request is sent, and is not taken for a compaction", async () => {
  const reminder = () => ({ role: "user", content: [asText("Be brief.")], timestamp: Date.now() + 0.5 });
  const { isPrunedAfter } = await afterTurn((messages) => [reminder(), ...messages]);
  expect(await isPrunedAfter(MINUTE)).toBe(false);
  expect(await isPrunedAfter(6 * MINUTE)).toBe(true);
});

test("the status line follows the requests, and turns cold by itself", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { app } = await afterTurn();
  expect(app.panels.at(-1)!.text).toMatch(/^DCP saved .* · cache warm · [\d.]+K? waiting$/);
  app.now += 5 * MINUTE;
  vi.advanceTimersByTime(5 * MINUTE);
  vi.useRealTimers();
  await expect.poll(() => app.panels.at(-1)!.text).toContain("cache cold");
});

test("behind a router, the model that answered last sets the limits", async () => {
  const chat = await openChat(pi);
  const { context, emit, commands } = await openSession(chat.app, chat.id);
  onTestFinished(() => emit("session_shutdown"));
  chat.model = SMALL_LOCAL;
  chat.add("user", { text: "Start." });
  chat.add("assistant", { text: "Done." });
  const routed = context.model;
  Object.defineProperty(context, "model", { value: { ...routed, api: "pi-virtual", contextWindow: 0 } });
  Object.assign(context, {
    modelRegistry: { find: (_: string, id: string) => id === SMALL_LOCAL && routed },
  });
  await commands.dcp.handler("context");
  expect(chat.app.posted[0]).toContain("24K");
});

const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const claude: any = {
  ...{ provider: "anthropic", id: "claude", api: "anthropic-messages", contextWindow: 200_000 },
  cost: { ...cost, tiers: [{ ...cost, input: 6, inputTokensAbove: 100_000 }] },
  promptCache: { short: 300, long: 3600 },
};

test.each([
  [{}, 183_616],
  [{ enabled: false }, undefined],
  [{ reserveTokens: 50_000 }, 150_000],
  [{ reserveTokens: 50_000, modelOverrides: { "anthropic/claude": { reserveTokens: 0 } } }, 200_000],
])("with the compaction settings %j, pi compacts at %s", (compaction, compactsAt) => {
  expect(toModel(claude, { compaction }, {})).toMatchObject({
    compactsAt,
    prices: cost,
    inputLimit: 200_000,
  });
});

test("a long-lived cache has its own lifetime and price", () => {
  expect(toModel(claude, {}, { PI_CACHE_RETENTION: "long" })).toMatchObject({
    cacheLifetimeMs: 60 * MINUTE,
    prices: { cacheWrite: 6 },
    tiers: [{ above: 100_000, prices: { cacheWrite: 12 } }],
  });
});
