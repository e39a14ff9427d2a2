import type { Logger } from "pino";
import type { TrackedCall } from "../history/tracked.ts";
import type { Measured } from "../pool/protocol.ts";
import type { OmitArguments, Remove, Shorten } from "../strategy-api.ts";
import { protectionOf, type Visit } from "./visit.ts";

export interface Screened {
  readonly shortenings: readonly Measured<Shorten>[];
  readonly prunes: readonly Measured<Remove | OmitArguments>[];
}

/** Drops the proposals that a protection, another strategy or the call's state rules out. */
export function screen(
  visit: Visit,
  proposals: readonly Measured[],
  fresh: ReadonlySet<TrackedCall>,
  log: Logger,
): Screened {
  const { history, ledger } = visit;
  const keepers = new Map(
    proposals.flatMap(({ proposal, strategy }) =>
      proposal.action === "keep" ? [[proposal.call, strategy]] : [],
    ),
  );

  const allowed = proposals.filter(({ strategy, proposal }) => {
    const call = history.call(proposal.call);
    if (!call || proposal.action === "keep") return false;
    const { action } = proposal;
    const later = action === "shorten" ? undefined : proposal.supersededBy;
    const supersededBy = later === undefined ? undefined : history.call(later);
    const objection =
      protectionOf(visit, call, { by: strategy, action, supersededBy }) ??
      (keepers.has(call.key) ? `kept by ${keepers.get(call.key)}` : undefined) ??
      timingObjection(action, fresh.has(call));
    if (objection) {
      log.debug(
        { sessionId: visit.id, handle: ledger.handleOf(call), strategy, action, reason: objection },
        "refused",
      );
    }
    return !objection;
  });
  return {
    shortenings: allowed.filter((each): each is Measured<Shorten> => each.proposal.action === "shorten"),
    prunes: allowed.filter(
      (each): each is Measured<Remove | OmitArguments> => each.proposal.action !== "shorten",
    ),
  };
}

function timingObjection(action: string, isFresh: boolean): string | undefined {
  if (action === "shorten") return isFresh ? undefined : "already sent";
  return isFresh ? "the model has not seen it yet" : undefined;
}
