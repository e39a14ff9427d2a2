import { expect, test } from "vitest";
import { readRequest as readRequest1 } from "../../host-opencode/v1/messages.ts";
import { OpenCode2 } from "../../host-opencode/v2/adapter.ts";
import { readStored } from "../../host-opencode/v2/history.ts";
import { readRequest as readRequest2 } from "../../host-opencode/v2/messages.ts";
import { toModel } from "../../host-opencode/v2/models.ts";
import { v1, v2 } from "./builders.ts";

const copies = () => ({
  openrouter: { reasoning_details: [{ data: "x" }] },
  openai: { itemId: "fc_1", phase: "a" },
});
const REST = { openrouter: {}, openai: { phase: "a" } };
const dropping = (messages: readonly any[]) => ({
  rewrites: new Map(),
  withoutReasoning: new Set(messages),
  folded: new Set<any>(),
  notes: new Map(),
});

test("on OpenCode 1, reasoning that only a call holds is seen and dropped", () => {
  const stored: any[] = [
    v1.assistant("a1", [{ ...v1.tool("read", { input: {}, output: "" }), metadata: copies() }]),
  ];
  const request = readRequest1(stored);
  expect(request.messages[0]!.reasoning).toEqual([""]);
  request.apply(dropping(request.messages));
  expect(stored[0].parts.find(({ type }: any) => type === "tool").metadata).toEqual(REST);
});

test("on OpenCode 2, item ids and copies go with the reasoning", () => {
  const content = [
    { type: "reasoning", text: "Hm." },
    { type: "text", text: "Yes", providerMetadata: copies() },
  ];
  const sent: any = { messages: [{ id: "a1", role: "assistant", content }] };
  const request = readRequest2(sent, () => ({ time: 0 }));
  request.apply(dropping(request.messages));
  expect(sent.messages[0].content).toEqual([{ type: "text", text: "Yes", providerMetadata: REST }]);
});

test("a stored call of OpenCode 2 names the tools that its code called", () => {
  const metadata = { toolCalls: [{ tool: "jira.ticket", input: { key: "A-1" } }] };
  const { calls } = readStored(
    v2.assistant("a1", [v2.tool("execute", { input: {}, content: [], metadata })]),
  )!;
  expect(calls[0]!.innerCalls).toEqual([{ tool: "jira_ticket", input: { key: "A-1" } }]);
});

test("Claude's one-hour cache lasts longer and costs more, in each tier", () => {
  const cost = (input: number) => ({ input, output: 1, cache: { read: 0.1, write: 1.25 * input } });
  const model = toModel(
    {
      providerID: "acme",
      id: "work",
      modelID: "claude-opus-5-1",
      settings: { cache: { ttl: "1h" } },
      cost: [cost(4), { ...cost(8), tier: { size: 200_000 } }],
      limit: { context: 1e6, output: 1000 },
    },
    {},
  );
  expect(model).toMatchObject({
    servedAs: "claude-opus-5-1",
    cacheLifetimeMs: 3_600_000,
    prices: { cacheWrite: 8 },
    tiers: [{ prices: { cacheWrite: 16 } }],
  });
});

test("OpenCode 2 marks claude-agent as append-only, and a warming counts for its own model", async () => {
  const context: any = {
    location: { directory: "/" },
    session: { get: async () => ({}) },
    model: { list: async () => ({ data: [] }) },
  };
  const host = new OpenCode2(
    context,
    () => {},
    () => undefined,
  );
  const [agent, other] = ["claude-agent", "acme"].map((providerId) => ({ providerId, modelId: "opus" }));
  host.learnWarming("ses", other!);
  expect(await host.describeSession("ses", agent!)).toMatchObject({
    model: { isAppendOnly: true },
    warmedAt: undefined,
  });
  expect(await host.describeSession("ses", other!)).toMatchObject({
    model: { isAppendOnly: false },
    warmedAt: expect.any(Number),
  });
});
