/** Has a worker count the new texts and run the strategies. */
import type { Draft } from "../edits/draft.ts";
import type { Order } from "../ledger/ledger-state.ts";
import { rewriteFactorOf } from "../planning/cache.ts";
import { excessTokens, isTooLarge } from "../planning/limits.ts";
import type { Remove } from "../strategy-api.ts";
import { Deadline } from "../support/deadline.ts";
import type { Measured } from "../workers/protocol.ts";
import type { SessionScanner } from "../workers/scanner.ts";
import { price, type Priced } from "./price.ts";
import type { Request } from "./read.ts";

export interface Scan {
  /** The request before any new edit. */
  readonly before: Priced;
  readonly proposals: readonly Measured[];
  /** What the strategies would leave of the results that are ordered to go. */
  readonly remains: readonly Measured<Remove>[];
  /** The names of those that are not built in. */
  readonly addedStrategies: ReadonlySet<string>;
  /** Config errors. They may have cost a protection, so nothing new is pruned while there are any. */
  readonly errors: readonly string[];
  /** Present if the scan was late or the workers failed. Nothing new is pruned then either. */
  readonly failure?: Error;
}

/** Never rejects, and ends at the deadline. The work goes on, so that the next request finds it done. */
export async function scan(
  request: Request,
  draft: Draft,
  scanner: SessionScanner,
  orders = request.ledger.orders,
): Promise<Scan> {
  const { history, config } = request;
  const deadline = new Deadline(config.workers.deadlineMs);
  const { inMemory } = history;
  try {
    const { errors, strategies: installed } = await deadline.race(request.strategies());
    await deadline.race(scanner.count(inMemory));
    const before = price(request, draft);
    const addedStrategies = new Set(installed.filter(({ isBuiltIn }) => !isBuiltIn).map(({ name }) => name));
    const ordered = orderedCalls(request, orders);
    const isIdle = history.calls.length === 0 && excessTokens(before) === 0;
    if (errors.length > 0 || isIdle || !(request.runsStrategies || ordered.length > 0)) {
      return { before, proposals: [], remains: [], addedStrategies, errors };
    }
    const answer = scanner.propose(inMemory, {
      strategies: installed.flatMap(({ enabled, name, address, options }) =>
        enabled ? { name, address, options } : [],
      ),
      moment: {
        cache: before.cache.state,
        rewriteFactor: rewriteFactorOf(before),
        excessTokens: (excessTokens(before) || (isTooLarge(before) ? before.tokens / 2 : 0)) / before.scale,
        objective: config.objective,
        ordered,
        tokens: before.tokens / before.scale,
        limit: (before.limit?.tokens ?? Infinity) / before.scale,
      },
      fresh: request.fresh.map(({ key }) => key),
      timeoutMs: config.workers.strategyTimeoutMs,
      canFold: request.canFold,
      isFolded: (message) => draft.isFolded(message),
      editOf: (call) => draft.editOf(call),
    });
    const proposals = await deadline.race(answer);
    // What rests on a later call would outlast it, since an order does not.
    const remains = proposals.filter(
      (each): each is Measured<Remove> =>
        each.proposal.action === "remove" &&
        !each.proposal.supersededBy &&
        ordered.includes(each.proposal.call),
    );
    return { before, proposals: request.runsStrategies ? proposals : [], remains, addedStrategies, errors };
  } catch (error) {
    return {
      before: price(request, draft),
      proposals: [],
      remains: [],
      addedStrategies: new Set(),
      errors: [],
      failure: error as Error,
    };
  }
}

/** The model's notes stand for what it extracts, so nothing else needs to. */
function orderedCalls({ history }: Request, orders: readonly Order[]): string[] {
  return orders
    .filter(({ by, basis }) => by !== "extract" && (!basis || history.message(basis)))
    .flatMap(({ handle }) => history.callWithHandle(handle)?.key ?? []);
}
