import type { Logger } from "pino";
import { plan } from "../planning/planner.ts";
import { backlogOf, keepBacklog } from "../request/backlog.ts";
import { candidatesFor, type Waiting } from "../request/candidates.ts";
import { NO_OFFERS } from "../request/offers.ts";
import { review, type Review } from "../request/review.ts";
import { survey } from "../request/survey.ts";
import { pendingEdits, protectionOf, runsStrategies, type Visit } from "../request/visit.ts";

/** A review that takes the strategies' wishes from the latest request, and plans only when asked. */
export type Preview = Omit<Review, "waiting" | "plan">;

/** Rejects when the deadline passes or the workers fail. */
export async function preview(visit: Visit, log: Logger): Promise<Preview> {
  const { history, scanner, settings, deadline } = visit;
  if (!backlogOf(visit)) keepBacklog(visit, (await review(visit, log)).waiting);
  const installed = await deadline.race(settings.strategies());
  await deadline.race(scanner.count(history.messages));

  const { errors } = installed;
  const edits = pendingEdits(visit);
  const sized = await survey(visit);
  const proposed = runsStrategies(visit) ? backlogOf(visit)!.filter((each) => stillStands(visit, each)) : [];

  const withOrders: Review["withOrders"] = async (orders) => {
    const ordered =
      errors.length === 0 ? await candidatesFor(visit, edits, sized.scale, NO_OFFERS, orders) : [];
    const taken = new Set(ordered.map(({ call }) => call));
    const others = proposed.filter(({ call, change }) => change.kind !== "removal" || !taken.has(call));
    const waiting = [...others, ...ordered].sort((a, b) => a.segment - b.segment);
    return { waiting, plan: plan(sized.outlook, waiting) };
  };
  return { ...sized, edits, errors, withOrders };
}

/** Since the latest request, the user may have pinned the call or undone a message. */
function stillStands(visit: Visit, { call, change: { by, basis }, isOrdered }: Waiting): boolean {
  const { history } = visit;
  return (
    !isOrdered &&
    history.call(call.key) === call &&
    (!basis || history.message(basis) !== undefined) &&
    !protectionOf(visit, call, { by, action: "stay" })
  );
}
