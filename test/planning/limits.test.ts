import { describe, expect, test } from "vitest";
import { configSchema } from "../../kernel/config/schema.ts";
import { plan } from "../../kernel/planning/planner.ts";
import { excessTokens, type Limit, limitFor } from "../../kernel/planning/limits.ts";
import { BOUND, candidate, request } from "./requests.ts";

const prices = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
const model = { providerId: "acme", modelId: "big", inputLimit: 400_000 };

describe("the limit that counts is the lowest", () => {
  test.each([
    [{}, {}, { kind: "window", tokens: 400_000 }],
    [{ compactsAt: 380_000 }, {}, { kind: "compaction", tokens: 380_000 }],
    [{ tiers: [{ above: 272_000, prices }] }, {}, { kind: "tier", tokens: 272_000 }],
    [{}, { contextLimit: 90_000 }, { kind: "user", tokens: 90_000 }],
    [{}, { contextLimit: 90_000, modelLimits: { "acme/*": "50%" } }, { kind: "user", tokens: 200_000 }],
  ])("model %j, config %j", (more, config, expected) => {
    expect(limitFor({ ...model, ...more }, configSchema.parse(config), 100_000)).toEqual(expected);
  });

  test("a tier that is out of reach no longer counts", () => {
    const tiered = { ...model, tiers: [{ above: 100_000, prices }] };
    expect(limitFor(tiered, configSchema.parse({}), 250_000)?.kind).toBe("window");
  });
});

describe("a limit of 100,000 is near", () => {
  const excessAt = (tokens: number, kind: Limit["kind"], rest = {}) =>
    excessTokens(request({ tokens, limit: { kind, tokens: 100_000 }, ...rest }));

  test("at the last moment, and then half of it should be left", () => {
    expect([97_000, 97_001].map((tokens) => excessAt(tokens, "window"))).toEqual([0, 47_001]);
  });

  test("at 85% for a compaction, or where bound reasoning may rule out a later prune", () => {
    expect([85_000, 86_000].map((tokens) => excessAt(tokens, "compaction"))).toEqual([0, 36_000]);
    expect(excessAt(86_000, "window", { rules: BOUND })).toBe(36_000);
  });

  test("sooner between turns with bound reasoning, when another turn like the last would not fit", () => {
    const setup = { rules: BOUND, prompts: [0, 73, 99] };
    expect([70_000, 71_000].map((tokens) => excessAt(tokens, "window", setup))).toEqual([0, 21_000]);
  });

  test("sooner when one more step like the last would cause a compaction", () => {
    const segments = [{ ...request().segments[1], tokens: 27_000 }];
    expect([70_000, 71_000].map((tokens) => excessAt(tokens, "compaction", { segments }))).toEqual([
      0, 21_000,
    ]);
  });
});

describe("a request of 110,000 under pressure", () => {
  const near = (tokens: number, kind: Limit["kind"] = "compaction") => request({ limit: { kind, tokens } });

  test("gives up the stalest results until half the limit is left, whatever the cache costs", () => {
    const waiting = [
      candidate(10, 20_000, -40),
      candidate(20, 20_000, -9),
      candidate(30, 20_000),
      candidate(40, 20_000, -3),
    ];
    expect(plan(near(120_000), waiting)).toMatchObject({
      batch: waiting.slice(1),
      reason: "the compaction threshold is near",
    });
  });

  test("gives up the latest results only to get under 70%", () => {
    const latest = candidate(98, 20_000, -1);
    expect(plan(near(120_000), [candidate(10, 27_000, -30), latest]).batch).not.toContain(latest);
    expect(plan(near(120_000), [candidate(10, 25_000, -30), latest]).batch).toContain(latest);
  });

  test("is left alone when less than 15% of it can go", () => {
    expect(plan(near(120_000), [candidate(10, 16_000, -30)])).toMatchObject({
      batch: [],
      reason: "the compaction threshold is near, but too little can go",
    });
  });

  test("gives up whatever it can when it would not fit the window", () => {
    const full = { ...near(109_000, "window"), model: { ...model, inputLimit: 109_000 } };
    expect(plan(full, [candidate(98, 2000, -30)]).batch).toHaveLength(1);
  });

  test("keeps its working set when that would not get it under a price tier", () => {
    const waiting = [candidate(10, 20_000, -30)];
    expect(plan(near(80_000, "tier"), waiting).batch).toEqual([]);
    expect(plan(near(100_000, "tier"), waiting).reason).toBe("a dearer price tier is near");
  });
});

test.each([
  ["leaves no room for a working set", { above: 32_000, prices: { ...prices, input: 2 } }],
  ["is no dearer", { above: 200_000, prices }],
])("a price tier that %s is no limit", (_, tier) => {
  expect(limitFor({ ...model, prices, tiers: [tier] }, configSchema.parse({}), 30_000)?.kind).toBe("window");
});
