import { setImmediate } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Panel } from "../../host-opencode/tui/panel.ts";
import { loadToolkit } from "../../host-opencode/tui/toolkit.ts";
import terminalPlugin from "../../host-opencode/tui/plugin.ts";
import { run, text } from "../kernel/chat.ts";
import { openDesk, type Desk } from "./desk.ts";

/** Hands on what the kernel has announced, as the adapters do. */
async function relay({ chat, features }: Desk) {
  for (const notice of chat.app.notices.splice(0)) features.notify!(notice);
  await setImmediate();
}

async function afterAutomaticPrune(config: Record<string, unknown>, results = 2) {
  const desk = await openDesk({ config });
  await desk.chat.step(...Array.from({ length: results }, (_, n) => run(`job${n}`, { remove: true })));
  await desk.chat.resume();
  await relay(desk);
  return desk;
}

describe("notifications", () => {
  test("a batch gets one toast, with each call and its reason", async () => {
    const { toasts, posted } = await afterAutomaticPrune({});
    expect(toasts).toEqual([
      expect.stringMatching(
        /^DCP pruned 2 results, [\d.]+K tokens\nWhy now: the cache expired\nMarked:\n {2}#1 .*job0\n {2}#2 /,
      ),
    ]);
    expect(posted).toEqual([]);
  });

  test("a large batch stays readable", async () => {
    const [toast] = (await afterAutomaticPrune({}, 40)).toasts;
    expect(toast.split("\n")).toHaveLength(9);
    expect(toast).toContain("35 more");
  });

  test("minimal is one line, chat goes to the transcript, and off is silent", async () => {
    const chat = await afterAutomaticPrune({ pruneNotification: "minimal", pruneNotificationType: "chat" });
    expect(chat.posted).toEqual([expect.stringMatching(/^DCP pruned 2 results, [\d.]+K tokens$/)]);
    const off = await afterAutomaticPrune({ pruneNotification: "off" });
    expect([...chat.toasts, ...off.toasts, ...off.posted]).toEqual([]);
  });

  test("shortened results are summed up once, at the end of the turn", async () => {
    const desk = await openDesk();
    await desk.work(run("a"), run("a"), run("b"), run("b"));
    await relay(desk);
    expect(desk.toasts).toEqual([]);
    for (let ends = 0; ends < 2; ends++) await desk.features.onIdle!(desk.chat.id);
    expect(desk.toasts).toEqual([expect.stringMatching(/^DCP shortened 2 new results by [\d.]+K tokens$/)]);
  });

  test.each([true, false])("showDistillation %s", async (showDistillation) => {
    const desk = await openDesk({ config: { tools: { extract: { showDistillation } } } });
    await desk.work(run("a", {}, text("a", 800)));
    await desk.use("extract", { ids: ["1"], distillation: ["All \u001B[31mgreen\u001B[0m."] });
    await relay(desk);
    expect(desk.toasts[0].includes("Notes on #1: All green.")).toBe(showDistillation);
  });

  test("a problem is shown even when notifications are off", async () => {
    const desk = await openDesk({ config: { pruneNotification: "off", debgu: true } });
    await relay(desk);
    expect(desk.toasts).toEqual([expect.stringContaining("debgu")]);
  });
});

describe("the sidebar", () => {
  test("follows each request from what the request has computed, and a watched session's commands", async () => {
    const desk = await openDesk();
    const { chat, features, terminal } = desk;
    await desk.work(run("a"));
    await features.onRequest!(desk.conversation(), await chat.app.kernel.prepare(desk.conversation()));
    expect(terminal).toMatchObject([
      {
        text: expect.stringMatching(
          /^Context +[\d.]+K of 1M \(0%\)\nSaved .*\nCache +warm\nWaiting +0 tokens$/,
        ),
        later: { afterMs: 300_000, text: expect.stringMatching(/Cache +cold/) },
      },
    ]);

    await features.onIdle!(chat.id);
    await desk.type("list");
    expect(terminal).toHaveLength(1);
    await features.onTerminalMessage!({ type: "watch", sessionId: chat.id });
    await desk.type("sweep");
    await expect.poll(() => terminal.at(-1)!.text).toMatch(/Waiting +[\d.]+K tokens/);
  });

  test("sends nothing for a session without messages, and the reason for one that is left alone", async () => {
    const desk = await openDesk();
    const watch = () => desk.features.onTerminalMessage!({ type: "watch", sessionId: desk.chat.id });
    desk.traits = { messages: [] };
    await watch();
    desk.traits = { isSubAgent: true };
    await watch();
    expect(desk.terminal).toMatchObject([{ text: expect.stringContaining("off in subagent sessions") }]);
  });

  test("turns cold by itself, unless a request comes first", () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    let texts = {};
    const toolkit: any = { createSignal: () => [() => texts, (next: object) => (texts = next)] };
    const panel = new Panel(toolkit, async () => {});
    const message = { type: "panel", sessionId: "a", text: "warm", later: { afterMs: 100, text: "cold" } };
    for (let requests = 0; requests < 2; requests++) {
      panel.receive(message);
      vi.advanceTimersByTime(60);
      expect(texts).toEqual({ a: "warm" });
    }
    vi.advanceTimersByTime(60);
    expect(texts).toEqual({ a: "cold" });
  });

  test("toasts work where the panel's libraries are missing", async () => {
    expect(await loadToolkit()).toBeUndefined();
    const show = vi.fn();
    const on = (_: string, listener: any) =>
      listener({ data: { type: "toast", message: "Hello", variant: "info" } });
    await terminalPlugin.setup({
      client: { rpc: () => ({ events: { on } }) },
      ui: { toast: { show } },
    } as any);
    expect(show).toHaveBeenCalledWith({ message: "Hello", variant: "info" });
  });
});
