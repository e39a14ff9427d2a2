import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Panel } from "../../host-opencode/tui/panel.ts";
import terminalPlugin from "../../host-opencode/tui/plugin.ts";
import { loadToolkit } from "../../host-opencode/tui/toolkit.ts";

describe("the sidebar", () => {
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
