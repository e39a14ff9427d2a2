import type { Logger } from "pino";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Measured } from "../workers/protocol.ts";
import type { OmitArguments, Remove, Shorten } from "../strategy-api.ts";
import { timeSlice } from "../support/time-slice.ts";
import { protectionOf, type Visit } from "./visit.ts";

export interface Screened {
  readonly shortenings: readonly Measured<Shorten>[];
  readonly prunes: readonly Measured<Remove | OmitArguments>[];
}

/** Drops the proposals that a protection, another strategy or the call's state rules out. */
export async function screen(
  visit: Visit,
  proposals: readonly Measured[],
  fresh: ReadonlySet<TrackedCall>,
  log: Logger,
): Promise<Screened> {
  const { id: sessionId, history, ledger } = visit;
  const keepers = new Map<string, string>();
  for (const { proposal, strategy } of proposals)
    if (proposal.action === "keep") keepers.set(proposal.call, strategy);

  const shortenings: Measured<Shorten>[] = [];
  const prunes: Measured<Remove | OmitArguments>[] = [];
  for (const measured of proposals) {
    const { strategy, proposal } = measured;
    const call = history.call(proposal.call);
    if (!call || proposal.action === "keep") continue;
    const { action } = proposal;
    const later = action === "shorten" ? undefined : proposal.supersededBy;
    const supersededBy = later === undefined ? undefined : history.call(later);
    const reason =
      protectionOf(visit, call, { by: strategy, action, supersededBy }) ??
      (keepers.has(call.key) ? `kept by ${keepers.get(call.key)}` : undefined) ??
      timingObjection(action, call, fresh);

    if (reason) log.debug({ sessionId, handle: ledger.handleOf(call), strategy, action, reason }, "refused");
    else if (proposal.action === "shorten") shortenings.push({ ...measured, proposal });
    else prunes.push({ ...measured, proposal });
    if (timeSlice.isOver) await timeSlice.giveWay();
  }
  return { shortenings, prunes };
}

function timingObjection(
  action: string,
  call: TrackedCall,
  fresh: ReadonlySet<TrackedCall>,
): string | undefined {
  if (action === "shorten") return fresh.has(call) ? undefined : "already sent";
  // Not only a fresh result: the request that carried one may have failed, and this be its retry.
  return call.message.age === 0 ? "the model has not seen it yet" : undefined;
}
