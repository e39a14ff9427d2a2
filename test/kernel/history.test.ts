import { expect, test } from "vitest";
import { History } from "../../kernel/conversation/history.ts";

const says = (id: string, text = id) => ({
  id,
  role: "assistant" as const,
  time: 0,
  texts: [text],
  reasoning: [],
  attachments: 0,
  calls: [],
});

test.each([
  ["grows", [says("a"), says("b"), says("c"), says("d")]],
  ["is cut", [says("a")]],
  ["changes in the middle", [says("a"), says("b", "a much longer text than before"), says("c")]],
  ["loses its start", [says("b"), says("c")]],
  ["is reordered", [says("c"), says("a"), says("b")]],
])("a history that %s is as if it were read afresh", async (_, next) => {
  const stateAfter = async (...lists: (typeof next)[]) => {
    const history = new History({ describe: () => expect.unreachable() });
    for (const list of lists) {
      await history.update(list);
      for (const message of history.messages) message.isCounted = true;
      history.tokensFrom(0);
    }
    const places = history.inMemory.map(({ source, index, age }) => [source, index, age]);
    return [places, history.characters, history.tokensFrom(0), history.tokensFrom(1)];
  };
  const fresh = await stateAfter(next);
  expect(await stateAfter([says("a"), says("b"), says("c")], next)).toEqual(fresh);
  expect(await stateAfter([says("a"), says("b"), says("a")], next)).toEqual(fresh);
});
