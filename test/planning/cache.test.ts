import { describe, expect, test } from "vitest";
import { configSchema } from "../../kernel/config/schema.ts";
import { cacheRulesFor } from "../../kernel/planning/cache-rules.ts";
import { cacheStateOf } from "../../kernel/planning/cache.ts";
import { fixedTokensOf, observe, scaleOf, UNCALIBRATED } from "../../kernel/planning/calibration.ts";
import { CLAUDE, MINUTE } from "./requests.ts";

describe("cache rules", () => {
  const rulesOf = (modelId: string, prices?: any, config = {}) =>
    cacheRulesFor({ providerId: "acme", modelId, prices }, configSchema.parse(config));

  test.each([
    ["claude-sonnet-4-5-20250929", "Claude", "free"],
    ["claude-sonnet-5-20260630", "Claude", "free"],
    ["claude-3-5-haiku", "Claude", "free"],
    ["us.anthropic.claude-opus-5-5-v1:0", "Claude 5.1 and later", "bound"],
    ["anthropic/Claude-Fable-5.1", "Claude 5.1 and later", "bound"],
    ["gpt-5.5", "GPT", "free"],
    ["gpt-6.1-sol", "GPT-5.6 and later", "free"],
    ["gpt-5-6", "GPT-5.6 and later", "free"],
    ["gpt-5-2025-08-07", "GPT", "free"],
    ["gpt-6-2026-09-01", "GPT-5.6 and later", "free"],
    ["gpt-6.2-astra", "GPT-6.2 and later", "bound"],
    ["gpt-6-2", "GPT-6.2 and later", "bound"],
    ["gpt-7", "GPT-6.2 and later", "bound"],
    ["~openai/gpt-latest", "GPT-6.2 and later", "bound"],
    ["~anthropic/claude-opus-latest", "Claude 5.1 and later", "bound"],
    ["claude-3-7-sonnet-latest", "Claude", "free"],
    ["deepseek-v4-flash", "DeepSeek", "free"],
    ["gpt-oss-120b", "unknown", "free"],
  ])("%s is in the family %s", (modelId, family, reasoning) => {
    expect(rulesOf(modelId)).toMatchObject({ family, reasoning });
  });

  test.each([
    ["work", "claude-opus-5-1"],
    ["claude-opus-5-1", "deployment-7"],
  ])("%s, served as %s, binds its reasoning", (modelId, servedAs) => {
    expect(cacheRulesFor({ providerId: "acme", modelId, servedAs }, configSchema.parse({})).reasoning).toBe(
      "bound",
    );
  });

  test("a write price below the input price is a fee on top of it", () => {
    expect(rulesOf("gemini-4", { input: 4, output: 20, cacheRead: 1, cacheWrite: 1 }).writePrice).toBe(1.25);
  });

  test("the host's prices outrank the table, and the user's config outranks both", () => {
    const prices = { input: 4, output: 20, cacheRead: 1, cacheWrite: 8 };
    expect(rulesOf("claude-sonnet-4-5", prices)).toMatchObject({ readPrice: 0.25, writePrice: 2 });
    const config = { cache: { "acme/*": { readPrice: 0.5, lifetimeMinutes: 60 } } };
    expect(rulesOf("claude-sonnet-4-5", prices, config)).toMatchObject({
      readPrice: 0.5,
      writePrice: 2,
      lifetimeMs: 60 * MINUTE,
    });
  });

  test("a price of zero does not make a rewrite free", () => {
    const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    expect(rulesOf("local", free)).toMatchObject({
      enabled: true,
      readPrice: 0.1,
      writePrice: 1,
      lookback: 0,
    });
  });
});

describe("cache state", () => {
  const previous = {
    idleMs: 5 * MINUTE - 1,
    isSameModel: true,
    isSamePrompt: true,
    wasCompacted: false,
    segments: 7,
    changedAt: undefined,
    rebuiltAt: undefined,
  };
  const stateWith = (change = {}, evidence = {}) =>
    cacheStateOf({
      rules: CLAUDE,
      isPriced: true,
      misses: 0,
      previous: { ...previous, ...change },
      ...evidence,
    });

  test("is warm within the lifetime", () => {
    expect(stateWith()).toMatchObject({ state: "warm", sentSegments: 7 });
  });

  test.each([
    [{ idleMs: 5 * MINUTE }, "the cache expired"],
    [{ isSameModel: false }, "the model changed"],
    [{ isSamePrompt: false }, "the system text changed"],
    [{ wasCompacted: true }, "the history was compacted"],
  ])("is cold after %j", (change, reason) => {
    expect(stateWith(change)).toMatchObject({ state: "cold", reason });
  });

  test("is absent only when a priced model has missed three times in a row", () => {
    const evidence = [{ misses: 2 }, { misses: 3 }, { misses: 3, isPriced: false }];
    expect(evidence.map((each) => stateWith({}, each).state)).toEqual(["warm", "none", "warm"]);
  });
});

describe("calibration", () => {
  const usage = (input: number, cacheRead = 0) => ({ input, cacheRead, cacheWrite: 0, output: 0 });
  const first = observe(UNCALIBRATED, 1000, usage(11_200), false);

  test("learns the provider's scale from growth, and its fixed tokens from the rest", () => {
    const second = observe(first, 9000, usage(21_200), false);
    // 10,000 reported for 8,000 counted, with a prior of 2,000 on both sides.
    expect(scaleOf(second)).toBe(1.2);
    expect(fixedTokensOf(second)).toBe(10_400);
  });

  test("ignores growth that no tokenizer could explain", () => {
    expect(scaleOf(observe(first, 2000, usage(40_000), false))).toBe(1);
  });

  test("counts misses only where a hit was expected, and forgets them at a hit", () => {
    const missed = observe(first, 2000, usage(12_200), true);
    expect([first.misses, missed.misses, observe(missed, 3000, usage(0, 13_200), true).misses]).toEqual([
      0, 1, 0,
    ]);
  });
});
