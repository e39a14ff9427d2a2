import { describe, expect, it } from "vitest";
import { isCompactionDue, keptTailStart, summariserBill, usualCompactsAt } from "../../kernel/index.ts";

const prices = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const MODEL = { providerId: "p", modelId: "m", prices, inputLimit: 200_000, compactsAt: 168_000 };
const user = (tokens: number) => ({ role: "user" as const, tokens });
const step = (tokens: number) => ({ role: "assistant" as const, tokens });

describe("a host's compaction", () => {
  it("leaves room for output, but most of a small window", () => {
    expect([200_000, 60_000].map(usualCompactsAt)).toEqual([168_000, 45_000]);
  });

  it("comes when the latest usage reaches the threshold, or the next request would not fit", () => {
    expect(isCompactionDue(MODEL, 167_999, 200_000)).toBe(false);
    expect(isCompactionDue(MODEL, 168_000, 0)).toBe(true);
    expect(isCompactionDue(MODEL, 0, 200_001)).toBe(true);
    expect(isCompactionDue({ ...MODEL, compactsAt: undefined }, 1e6, 1e6)).toBe(false);
  });

  it.each([
    ["the messages that fit", [user(10), step(1), step(7000), step(8000)], 2],
    ["nothing of a step that is too large", [user(10), step(15_001)], 2],
    ["an unanswered prompt of any size", [user(10), step(10), user(20_000)], 2],
    ["all of a short history", [user(10), step(10)], 0],
  ])("keeps %s", (_, messages, start) => expect(keptTailStart(MODEL, messages)).toBe(start));

  it("keeps less in a small window", () => {
    expect(keptTailStart({ ...MODEL, compactsAt: 20_000 }, [user(10), step(3000), step(3000)])).toBe(2);
  });

  it("costs the summariser's uncached input and its summary", () => {
    expect(summariserBill(MODEL, 150_000)).toEqual({
      tokens: 150_000,
      cached: 0,
      cost: 160_000,
      dollars: (150_000 * 3 + 2000 * 15) / 1e6,
    });
  });
});
