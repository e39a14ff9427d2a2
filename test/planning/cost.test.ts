import { describe, expect, test } from "vitest";
import { expectedRequests, priceBatches } from "../../kernel/planning/batches.ts";
import { cachedTokens, cacheHitOf, costOf, inDollars, rewriteFactorOf } from "../../kernel/planning/cache.ts";
import { candidate, COLD, DEEPSEEK, MINUTE, NO_CACHE, request, totals } from "./requests.ts";

describe("what the cache serves", () => {
  test("without an edit, all of the previous request", () => {
    expect(cachedTokens(request())).toBe(109_000);
  });

  test("an edit within the lookback keeps what precedes it, and a deeper one only the system text", () => {
    const hitAt = cacheHitOf(request());
    expect(hitAt(91)).toBe(101_000); // 18 positions from the end
    expect(hitAt(90)).toBe(10_000); // 20
  });

  test("a cache without a lookback keeps any prefix", () => {
    expect(cacheHitOf(request({ rules: DEEPSEEK }))(30)).toBe(40_000);
  });

  test("no hit ends at a point that has expired, or that an earlier rewrite replaced", () => {
    const slow = cacheHitOf(request({ now: 95_000 + 5 * MINUTE }));
    expect([slow(95), slow(96), slow(Infinity)]).toEqual([10_000, 106_000, 109_000]);
    const rebuilt = cacheHitOf(request({ cache: { rebuiltAt: 97 } }));
    expect([rebuilt(96), rebuilt(97)]).toEqual([10_000, 107_000]);
  });

  test("a cold cache serves nothing, and after a compaction only the system text", () => {
    expect(cachedTokens(request({ cache: COLD }))).toBe(0);
    expect(cachedTokens(request({ cache: { ...COLD, holdsFixed: true } }))).toBe(10_000);
  });
});

describe("prices", () => {
  test("cached tokens are read and the rest are written", () => {
    expect(costOf(request(), 110_000, 109_000)).toBeCloseTo(10_900 + 1250);
    expect(costOf(request({ cache: NO_CACHE }), 110_000, 0)).toBe(110_000);
  });

  test("the rewrite factor is the write price in reads", () => {
    const setups = [{}, { rules: DEEPSEEK }, { cache: NO_CACHE }];
    expect(setups.map((setup) => rewriteFactorOf(request(setup)))).toEqual([12.5, 50, 0]);
  });

  test("a request above a tier is billed at that tier's price", () => {
    const prices = (input: number) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0 });
    const model = {
      providerId: "p",
      modelId: "m",
      prices: prices(2),
      tiers: [{ above: 200_000, prices: prices(4) }],
    };
    expect([200_000, 200_001].map((tokens) => inDollars(1e6, model, tokens))).toEqual([2, 4]);
  });
});

describe("prices", () => {
  test("ten more requests are expected, plus half of those so far, up to 120", () => {
    const after = (requests: number) =>
      expectedRequests(request({ totals: totals(requests, 0), segments: [] }));
    expect([0, 40, 100, 400].map(after)).toEqual([10, 30, 60, 120]);
  });

  test("a deep batch on Claude", () => {
    const [price] = priceBatches(request(), [candidate(20, 30_000, 9), candidate(50, 10_000, -5)]);
    // 10,000 read and 60,000 written cost 76,000. Unpruned, the request costs 12,150.
    expect(price.rewriteCost).toBeCloseTo(63_850);
    // One token in twenty comes back: 2,000 at 1.25.
    expect(price.refetchCost).toBeCloseTo(2500);
    // 40,000 at 0.1 in each of 60 requests.
    expect(price.expectedGain).toBeCloseTo(240_000 - 63_850 - 2500);
    // 3,000 in each of ten requests, and 1,000 in this one.
    expect(price.waitingCost).toBeCloseTo(31_000);
  });

  test("there is one per segment, the largest first", () => {
    const prices = priceBatches(request(), [candidate(20, 100), candidate(95, 200), candidate(95, 400)]);
    expect(prices.map(({ from, saved }) => [from, saved])).toEqual([
      [0, 700],
      [1, 600],
    ]);
    // 105,000 read and 4,400 written cost 16,000.
    expect(prices[1].rewriteCost).toBeCloseTo(16_000 - 12_150);
  });

  test("with a cold cache a batch makes the request cheaper at once", () => {
    const [price] = priceBatches(request({ cache: COLD }), [candidate(20, 8000)]);
    expect(price).toMatchObject({ rewriteCost: -10_000, breaksCache: false });
  });
});
