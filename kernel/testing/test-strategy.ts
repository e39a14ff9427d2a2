import { keyName } from "../config/wording.ts";
import { checkOptions } from "../workers/loading/options.ts";
import type { Measured } from "../workers/protocol.ts";
import type { Strategy } from "../strategy-api.ts";
import { messageOf } from "../support/errors.ts";
import { checkStrategy } from "../workers/thread/strategy-module.ts";
import type { Step } from "./builders.ts";
import { StrategyFault, type Subject } from "./examine.ts";
import type { Outcome, TestSettings } from "./outcome.ts";
import { TestSession } from "./session.ts";

/** Cache writes at 1.25 times the input price, and reads at a tenth of it. */
const TYPICAL_REWRITE_FACTOR = 12.5;

/**
 * Plays a conversation, with a request after each step that has calls and one at the end. Results are
 * shortened at their first send. Removals wait for a `pause()`, and those that are due go at the end.
 *
 * Rejects with a `StrategyFault` if the strategy is malformed, throws, changes its input, is not
 * deterministic, returns something malformed or that cannot cross a thread, or makes a result larger.
 */
export async function testStrategy<Options>(
  strategy: Strategy<Options>,
  conversation: readonly Step[],
  settings: TestSettings<Options> = {},
): Promise<Outcome> {
  const {
    options,
    alongside = [],
    cache = "warm",
    excessTokens = 0,
    objective = "cost",
    limit = Infinity,
  } = settings;
  const { rewriteFactor = cache === "none" ? 0 : TYPICAL_REWRITE_FACTOR } = settings;
  const session = new TestSession([...alongside.map((other) => admit(other)), admit(strategy, options)]);
  let proposals: readonly Measured[] = [];
  let isCold = false;
  for (const [index, step] of conversation.entries()) {
    const isLast = index === conversation.length - 1;
    if ("isPause" in step) isCold = true;
    else if ("texts" in step) for (const text of step.texts) await session.add(step.role, [text]);
    else await session.add("assistant", [], [step].flat());
    if (!isLast && ("isPause" in step || "texts" in step)) continue;

    const takesAll = isCold;
    proposals = await session.request({
      moment: {
        cache: isCold && cache === "warm" ? "cold" : cache,
        rewriteFactor,
        excessTokens,
        objective,
        limit,
      },
      applies: (overdue) => takesAll || (overdue >= 0 && (isLast || cache === "none")),
    });
    isCold = false;
  }

  const calls = await session.calls();
  return {
    calls,
    texts: calls.map(({ text }) => text),
    states: calls.map(({ state }) => state),
    proposals: proposals.filter((each) => each.strategy === strategy.name).map(({ proposal }) => proposal),
    notes: session.notes,
    refusals: [...session.refusals],
  };
}

/** The checks of the loader. */
function admit(value: unknown, written: object = {}): Subject {
  try {
    const strategy = checkStrategy(value);
    const { options, faults } = checkOptions(strategy.optionsSchema, { ...written });
    const problems = faults.map(({ path, problem }) => `${keyName(["options", ...path])}: ${problem}`);
    if (problems.length > 0) throw new Error(problems.join("; "));
    return { strategy, options };
  } catch (error) {
    throw new StrategyFault(`The strategy would not load: ${messageOf(error)}`, { cause: error });
  }
}
