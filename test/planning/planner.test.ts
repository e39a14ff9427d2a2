import { describe, expect, test } from "vitest";
import { plan } from "../../kernel/planning/planner.ts";
import { BOUND, candidate, COLD, DEEPSEEK, NO_CACHE, request, totals } from "./requests.ts";

const ORDERED = { isOrdered: true };
const URGENT = { isOrdered: true, isUrgent: true };

test("with nothing waiting, nothing happens", () => {
  expect(plan(request(), [])).toEqual({
    batch: [],
    reason: "nothing is waiting",
    rewriteCost: 0,
    expectedGain: 0,
  });
});

describe("while the cache is warm", () => {
  // Removing 40,000 tokens costs a rewrite of 63,850, and keeping them 4,000 a request.
  const deep = (overdue: number) => [candidate(20, 40_000, overdue)];

  test("a batch waits until keeping it has cost as much as the rewrite, in the sixteenth request", () => {
    expect(plan(request(), deep(14))).toMatchObject({
      batch: [],
      reason:
        "a rewrite would cost as much as 63.9K uncached tokens, while waiting for more to gather has cost only 60K",
    });
    expect(plan(request(), deep(15))).toMatchObject({
      batch: deep(15),
      reason: "40K fewer tokens in each request repay a rewrite priced at 63.9K",
    });
  });

  test("a batch that cannot repay the rewrite waits, however old it is", () => {
    // 10,000 tokens save 60,000 in 60 requests, and the rewrite costs 101,350.
    expect(plan(request(), [candidate(20, 10_000, 500)])).toMatchObject({
      batch: [],
      reason: expect.stringContaining("more than it would save in 60 requests"),
    });
  });

  test("no more is staked than what was saved so far and 7% of the bill", () => {
    // The rewrite and the refetches come to 66,350.
    const having = (saved: number) => plan(request({ totals: totals(100, 500_000, saved) }), deep(50));
    expect(having(31_000)).toMatchObject({ batch: [], reason: expect.stringContaining("too much to risk") });
    expect(having(32_000).batch).toHaveLength(1);
  });

  test("the same batch waits longer where reads are cheap", () => {
    // The rewrite costs 37,420 and keeping the text 800 a request, so it takes 47 of them.
    const sizes = [45, 46].map((overdue) => plan(request({ rules: DEEPSEEK }), deep(overdue)).batch.length);
    expect(sizes).toEqual([0, 1]);
  });

  test("a cheap edit near the end goes without the old ones that would make it dear", () => {
    const recent = candidate(95, 3500);
    expect(plan(request(), [candidate(20, 2000, 30), recent]).batch).toEqual([recent]);
  });

  test("an edit that is not due joins a rewrite, but never causes one", () => {
    const early = candidate(95, 3900, -1);
    expect(plan(request(), [early])).toMatchObject({ batch: [], reason: "nothing is due yet" });
    expect(plan(request(), [...deep(20), early]).batch).toContain(early);
  });

  test("edits behind a break that happens anyway are free", () => {
    const [before, behind] = [candidate(20, 500), candidate(70, 500, -3)];
    expect(plan(request({ rules: DEEPSEEK, cache: { changedAt: 60 } }), [before, behind])).toMatchObject({
      batch: [behind],
      reason: "that part of the cache is being rewritten anyway",
    });
  });
});

describe("orders", () => {
  test("one that pays goes at once, even early in a session", () => {
    const young = request({ totals: totals(3, 20_000) });
    expect(plan(young, [candidate(92, 4000)]).batch).toEqual([]);
    expect(plan(young, [candidate(92, 4000, 0, ORDERED)]).batch).toHaveLength(1);
  });

  test("one that does not pay waits", () => {
    expect(plan(request(), [candidate(20, 4000, 0, ORDERED)]).batch).toEqual([]);
  });

  test("an urgent one goes whatever it costs, with all that then comes free", () => {
    const waiting = [candidate(10, 500, -2), candidate(20, 100, 0, URGENT), candidate(60, 500)];
    const chosen = plan(request(), waiting);
    expect(chosen).toMatchObject({ batch: waiting, reason: "it was asked for" });
    expect(chosen.expectedGain).toBeLessThan(0);
    // Here the older edit would lengthen the rewrite.
    expect(plan(request({ rules: DEEPSEEK }), waiting).batch).toEqual(waiting.slice(1));
  });
});

describe("when there is no cache to lose", () => {
  const waiting = [candidate(20, 300), candidate(40, 300, -4)];

  test("a cold cache takes everything, due or not", () => {
    expect(plan(request({ cache: COLD }), waiting)).toMatchObject({
      batch: waiting,
      reason: "the cache expired",
    });
  });

  test.each([
    ["this model has no cache", { cache: NO_CACHE }],
    ["the objective is the smallest context", { objective: "context" as const }],
  ])("each edit goes when it is due, if %s", (reason, setup) => {
    expect(plan(request(setup), waiting)).toMatchObject({ batch: [waiting[0]], reason });
    expect(plan(request(setup), waiting.slice(1)).batch).toEqual([]);
  });
});

describe("with bound reasoning", () => {
  const large = candidate(20, 40_000, 50);
  const midTurn = { rules: BOUND, prompts: [0, 80], thinking: [30, 90] };
  const betweenTurns = { rules: BOUND, prompts: [0, 99], thinking: [30, 90] };

  test("the open turn's reasoning stays, even for an urgent order or a cold cache", () => {
    expect(plan(request({ ...midTurn, cache: COLD }), [{ ...large, ...URGENT }])).toMatchObject({
      batch: [],
      reason: "the model's reasoning must stay until its turn ends",
    });
  });

  test("an edit after the last reasoning is free to go", () => {
    const after = candidate(90, 300);
    expect(plan(request({ ...midTurn, cache: COLD }), [large, after]).batch).toEqual([after]);
  });

  test("between turns, reasoning is given up only for 5% of the request or an order", () => {
    const goes = (tokens: number, rest = {}) =>
      plan(request({ ...betweenTurns, cache: COLD }), [candidate(20, tokens, 0, rest)]).batch.length;
    expect([goes(5400), goes(5600), goes(100, ORDERED)]).toEqual([0, 1, 1]);
  });

  test("the open turn's reasoning goes only when the window or the host's threshold is a step away", () => {
    const goes = (kind: "compaction" | "window", tokens: number) => {
      const limits = kind === "window" ? { inputLimit: tokens } : { compactsAt: tokens };
      const model = { providerId: "p", modelId: "m", ...limits };
      return plan(request({ ...midTurn, limit: { kind, tokens }, model }), [large]).batch.length;
    };
    expect([goes("window", 114_000), goes("window", 113_000)]).toEqual([0, 1]);
    expect([goes("compaction", 115_000), goes("compaction", 114_000)]).toEqual([0, 1]);
  });
});
