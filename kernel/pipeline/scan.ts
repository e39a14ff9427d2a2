/** Has a worker count the new texts and run the strategies. */
import type { Draft } from "../edits/draft.ts";
import type { Order } from "../ledger/ledger-state.ts";
import { rewriteFactorOf } from "../planning/cache.ts";
import { excessTokens, isTooLarge } from "../planning/limits.ts";
import type { Remove } from "../strategy-api.ts";
import { within } from "../support/deadline.ts";
import type { StrategyList } from "../workers/loading/load-strategies.ts";
import type { Measured } from "../workers/protocol.ts";
import type { SessionScanner } from "../workers/scanner.ts";
import { occasionsOf } from "./occasions.ts";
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
  /** False when the strategies that look for what could go were not asked. */
  readonly isReview: boolean;
  /** Config errors. They may have cost a protection, so nothing new is pruned while there are any. */
  readonly errors: readonly string[];
  /** Present if the scan was late or the workers failed. Nothing new is pruned then either. */
  readonly failure?: Error;
}

const NOTHING = {
  proposals: [],
  remains: [],
  addedStrategies: new Set<string>(),
  isReview: false,
  errors: [],
};

/**
 * Never rejects, and ends at the deadline. The work goes on, so that the next request finds it done. A tool or a
 * command gives the orders to preview, which makes the scan a review.
 */
export async function scan(
  request: Request,
  draft: Draft,
  scanner: SessionScanner,
  previewed?: readonly Order[],
): Promise<Scan> {
  let isLate = false;
  const work = async (): Promise<Scan | undefined> => {
    const list = await request.strategies();
    await scanner.count(request.history.inMemory);
    // By then the history may be another request's.
    return isLate ? undefined : ask(request, price(request, draft), scanner, list, previewed);
  };
  try {
    return (await inTime(request, work()))!;
  } catch (error) {
    isLate = true;
    return { ...NOTHING, before: price(request, draft), failure: error as Error };
  }
}

export function inTime<Result>({ config }: Request, work: Promise<Result>): Promise<Result> {
  const { deadlineMs } = config.workers;
  return within(deadlineMs, work, `the scan took more than ${deadlineMs} ms`);
}

async function ask(
  request: Request,
  before: Priced,
  scanner: SessionScanner,
  { errors, strategies }: StrategyList,
  previewed: readonly Order[] | undefined,
): Promise<Scan> {
  const { history, config, runsStrategies } = request;
  const { draft, scale } = before;
  const addedStrategies = new Set(strategies.filter(({ isBuiltIn }) => !isBuiltIn).map(({ name }) => name));
  const ordered = orderedCalls(request, previewed ?? request.ledger.orders);
  const excess = excessTokens(before);
  const occasions = occasionsOf(request, before);
  if (previewed) occasions.add("review");
  const found = { before, addedStrategies, isReview: occasions.has("review"), errors };
  const isIdle = excess === 0 && history.inMemory.every(({ calls }) => calls.length === 0);
  if (errors.length > 0 || isIdle || !(runsStrategies || ordered.length > 0)) return { ...NOTHING, ...found };

  const proposals = await scanner.propose(history.inMemory, {
    strategies: strategies
      .filter(({ enabled, runsAt }) => enabled && (runsAt?.some((each) => occasions.has(each)) ?? true))
      .map(({ name, address, options }) => ({ name, address, options })),
    moment: {
      cache: before.cache.state,
      rewriteFactor: rewriteFactorOf(before),
      excessTokens: (excess || (isTooLarge(before) ? before.tokens / 2 : 0)) / scale,
      objective: config.objective,
      ordered,
      isReview: found.isReview,
      tokens: before.tokens / scale,
      limit: (before.limit?.tokens ?? Infinity) / scale,
    },
    fresh: request.fresh.map(({ key }) => key),
    timeoutMs: config.workers.strategyTimeoutMs,
    canFold: request.canFold,
    isFolded: (message) => draft.isFolded(message),
    editOf: (call) => draft.editOf(call),
  });
  // What rests on a later call would outlast it, since an order does not.
  const remains = proposals.filter(
    (each): each is Measured<Remove> =>
      each.proposal.action === "remove" &&
      !each.proposal.supersededBy &&
      ordered.includes(each.proposal.call),
  );
  return { ...found, proposals: runsStrategies ? proposals : [], remains };
}

/** The model's notes stand for what it extracts, so nothing else needs to. */
function orderedCalls({ history }: Request, orders: readonly Order[]): string[] {
  return orders
    .filter(({ by, basis }) => by !== "extract" && (!basis || history.message(basis)))
    .flatMap(({ handle }) => history.callWithHandle(handle)?.key ?? []);
}
