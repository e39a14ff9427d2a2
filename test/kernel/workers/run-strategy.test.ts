import { expect, test } from "vitest";
import { Mirror } from "../../../kernel/workers/thread/mirror.ts";
import { runStrategy } from "../../../kernel/workers/thread/run-strategy.ts";

test("a proposal that its strategy has changed in place is checked again", () => {
  const call = { id: "m/0", input: "{}", text: "a\nb\nc", facts: {}, attachments: [], tokens: 5 };
  const mirror = new Mirror();
  mirror.update({ revision: 0, keep: 0, append: [{ id: "m", texts: [], calls: [call] }] } as any);
  const keep = [{ start: 0, end: 1 }];
  const strategy: any = {
    name: "s",
    propose: () => [{ action: "remove", call: "m/0", reason: "old", keep }],
  };
  const ask = () => runStrategy(strategy, {}, { calls: [call], steps: [] } as any, mirror)[0]!.proposal;

  expect(ask()).toMatchObject({ keep: [{ end: 1 }] });
  keep[0]!.end = 2;
  expect(ask()).toMatchObject({ keep: [{ end: 2 }] });
  keep.push({ start: 2, end: 9 });
  expect(ask).toThrow("is not a range");
});
