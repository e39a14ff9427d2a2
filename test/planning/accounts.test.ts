import { expect, test } from "vitest";
import { addTotals, NO_TOTALS } from "../../kernel/planning/accounts.ts";

test("a strategy's savings add up also if every object has a property of its name", () => {
  const more = { savedBy: { constructor: 5, stale: 2 } };
  expect(addTotals(addTotals(NO_TOTALS, more), more).savedBy).toEqual({ constructor: 10, stale: 4 });
});
