/** Runs a strategy as a worker does, and holds it to the rules that a worker has no time to check. */
import { isDeepStrictEqual } from "node:util";
import type { Measured, RunnableStrategy } from "../workers/protocol.ts";
import type { Snapshot, Strategy } from "../strategy-api.ts";
import { messageOf } from "../support/errors.ts";
import { sum } from "../support/sum.ts";
import { deepFreeze } from "../support/objects.ts";
import type { Mirror } from "../workers/thread/mirror.ts";
import { runStrategy } from "../workers/thread/run-strategy.ts";

/** A strategy has broken one of the rules that every strategy must keep. */
export class StrategyFault extends Error {
  override readonly name = "StrategyFault";
}

/** How engines word a write to a frozen object. */
const FROZEN = /read.?only|not extensible|only a getter|(cannot|unable to) (delete|redefine)/i;

export interface Subject extends Pick<RunnableStrategy, "options"> {
  readonly strategy: Strategy;
}

/** One worker's view of a request. */
export interface View {
  readonly mirror: Mirror;
  readonly snapshot: () => Snapshot;
}

/** `seasoned` has seen the earlier requests; `restarted` sees the same history for the first time. */
export function examine(subject: Subject, seasoned: View, restarted: View): Measured[] {
  try {
    const answer = ask(subject, seasoned);
    if (!isDeepStrictEqual(answer, ask(subject, restarted))) {
      throw new Error("it is not deterministic: the same history gave two different answers");
    }
    for (const measured of answer) expectNoGrowth(measured, seasoned.mirror);
    return answer;
  } catch (error) {
    const thrown = (error as Error).cause ?? error;
    const isMutation = thrown instanceof TypeError && FROZEN.test(thrown.message);
    const cause = `${isMutation ? "it changes its input: " : ""}${messageOf(error)}`;
    throw new StrategyFault(`The strategy "${subject.strategy.name}" failed: ${cause}`, { cause: thrown });
  }
}

function ask({ strategy, options }: Subject, { mirror, snapshot }: View): Measured[] {
  const watched: Strategy = {
    ...strategy,
    propose(...input) {
      const answer = withoutChance(() => strategy.propose(...input));
      if (Array.isArray(answer)) expectCloneable(answer);
      return answer;
    },
  };
  const input = snapshot();
  // A worker leaves these lists open for speed, and gives each strategy a copy.
  Object.freeze(input.calls);
  Object.freeze(input.messages);
  Object.freeze(input.steps);
  return runStrategy(watched, deepFreeze(options), input, mirror);
}

/** Two answers that rest on chance or the clock can agree by luck, so any use of either is a fault. */
function withoutChance<Result>(work: () => Result): Result {
  const { random } = Math;
  const { Date: RealDate } = globalThis;
  const refuse = (source: string): never => {
    throw new Error(`it is not deterministic: it uses ${source}`);
  };
  Math.random = () => refuse("Math.random()");
  globalThis.Date = new Proxy(RealDate, {
    get: (target, key): unknown => (key === "now" ? () => refuse("Date.now()") : Reflect.get(target, key)),
    construct: (target, values) =>
      values.length === 0 ? refuse("new Date()") : (Reflect.construct(target, values) as Date),
  });
  try {
    return work();
  } finally {
    Math.random = random;
    globalThis.Date = RealDate;
  }
}

function expectCloneable(answer: unknown): void {
  try {
    structuredClone(answer);
  } catch (error) {
    throw new Error(`its answer cannot cross a thread: ${messageOf(error)}`, { cause: error });
  }
}

function expectNoGrowth({ proposal, saved, savedByGap = [] }: Measured, mirror: Mirror): void {
  const added = -saved - sum(savedByGap, (tokens) => tokens);
  if (added > 0 && proposal.action !== "fold") {
    const { label } = mirror.call(proposal.call)!.facts;
    throw new Error(`its "${proposal.action}" makes the result of "${label}" larger, by ${added} tokens`);
  }
}
