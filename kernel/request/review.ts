import type { Logger } from "pino";
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { Order } from "../ledger/entry.ts";
import { rewriteFactorOf } from "../planning/cost.ts";
import { plan, type Plan } from "../planning/planner.ts";
import { excessTokens } from "../planning/pressure.ts";
import { timeSlice } from "../support/time-slice.ts";
import { candidatesFor, type Waiting } from "./candidates.ts";
import { reachOf } from "./consequences.ts";
import { offersOf } from "./offers.ts";
import { screen, type Screened } from "./screen.ts";
import { shortenFresh } from "./shorten.ts";
import { resurvey, survey, type Survey } from "./survey.ts";
import { freshCalls, pendingEdits, runsStrategies, type Visit } from "./visit.ts";

/** What the next request would do. Nothing in it is stored yet. */
export interface Review extends Survey {
  /** Holds the fresh results' handles and shortenings. */
  readonly edits: PendingEdits;
  /** While there are config errors, nothing is proposed. */
  readonly errors: readonly string[];
  readonly waiting: readonly Waiting[];
  readonly plan: Plan<Waiting>;
  /** The same with other orders than the ledger's. */
  readonly withOrders: (orders: readonly Order[]) => Promise<Pick<Review, "waiting" | "plan">>;
}

/**
 * Counts, scans and plans. `changedAt` is the first message whose sent form has changed already.
 * Rejects when the deadline passes or the workers fail.
 */
export async function review(visit: Visit, log: Logger, changedAt?: number): Promise<Review> {
  const { history, scanner, ledger, settings, deadline } = visit;
  const { config } = settings;
  const installed = await deadline.race(settings.strategies());
  await deadline.race(scanner.count(history.messages));

  const { errors } = installed;
  const edits = pendingEdits(visit);
  const fresh = errors.length === 0 ? freshCalls(visit) : [];
  let sized = await survey(visit, changedAt);

  let screened: Screened = { shortenings: [], prunes: [] };
  if (errors.length === 0 && history.calls.length > 0 && runsStrategies(visit)) {
    const { outlook, scale } = sized;
    const scan = scanner.propose(history.messages, {
      strategies: installed.strategies.filter(({ enabled }) => enabled),
      moment: {
        cache: outlook.cache.state,
        rewriteFactor: rewriteFactorOf(outlook),
        excessTokens: excessTokens(outlook) / scale,
        objective: config.objective,
      },
      fresh: fresh.map(({ key }) => key),
      timeoutMs: config.workers.strategyTimeoutMs,
      editOf: (call) => ledger.editOf(call),
    });
    screened = await screen(visit, await deadline.race(scan), new Set(fresh), log);
  }

  for (const call of fresh) {
    const own = screened.shortenings.filter(({ proposal }) => proposal.call === call.key);
    shortenFresh(visit, edits, call, own);
  }
  if (screened.shortenings.length > 0)
    sized = await resurvey(visit, sized, edits, reachOf(visit, edits).changedAt);

  const offers = await offersOf(visit, edits, screened.prunes);
  const withOrders: Review["withOrders"] = async (orders) => {
    const waiting = errors.length === 0 ? await candidatesFor(visit, edits, sized.scale, offers, orders) : [];
    await timeSlice.giveWay();
    return { waiting, plan: plan(sized.outlook, waiting) };
  };
  return { ...sized, edits, errors, withOrders, ...(await withOrders(ledger.state.orders)) };
}
