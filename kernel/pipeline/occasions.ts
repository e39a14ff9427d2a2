/** Says what a request gives occasion for, so that the strategies that have nothing to add need not run. */
import type { TrackedCall } from "../conversation/tracked-call.ts";
import { excessTokens, isTooLarge } from "../planning/limits.ts";
import type { Occasion } from "../strategy-api.ts";
import type { Priced } from "./price.ts";
import type { Request } from "./read.ts";

/** A batch waits many steps before it repays a rewrite of the cache, so a few more hardly matter. */
const STEPS_PER_REVIEW = 4;
/** The markers would be about as long as a smaller result. */
const MIN_SHORTENED_TOKENS = 40;

export function occasionsOf(request: Request, priced: Priced): Set<Occasion> {
  const { fresh, protection } = request;
  const occasions = new Set<Occasion>();
  const mayBeShortened = (call: TrackedCall): boolean =>
    call.resultTokens >= MIN_SHORTENED_TOKENS && !protection(call, { action: "shorten", losesNothing: true });
  if (fresh.some(mayBeShortened)) occasions.add("firstSend");
  if (isReviewDue(request, priced)) occasions.add("review");
  return occasions;
}

function isReviewDue({ ledger }: Request, priced: Priced): boolean {
  const { cache, objective, draft } = priced;
  const isCacheAtStake = cache.state === "warm" && cache.changedAt === undefined && objective === "cost";
  const isPressing = ledger.orders.length > 0 || excessTokens(priced) > 0 || isTooLarge(priced);
  const stepsInTurn = draft.messages.findLast(({ role }) => role === "user")?.age ?? 0;
  return !isCacheAtStake || isPressing || stepsInTurn % STEPS_PER_REVIEW === 0;
}
