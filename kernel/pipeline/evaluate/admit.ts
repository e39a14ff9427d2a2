/** Drops the proposals that a protection, another strategy or the call's state rules out. */
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import type { Condense, FoldSteps, OmitArguments, Remove, Shorten } from "../../strategy-api.ts";
import type { Measured } from "../../workers/protocol.ts";
import type { Request } from "../read.ts";

export interface Refusal {
  readonly handle?: number;
  readonly strategy: string;
  readonly action: string;
  readonly reason: string;
}

export interface Admitted {
  /** By call key, who wants it left alone. */
  readonly keepers: ReadonlyMap<string, string>;
  readonly shortenings: Measured<Shorten | Condense>[];
  readonly prunes: Measured<Remove | OmitArguments>[];
  readonly folds: Measured<FoldSteps>[];
  readonly refusals: Refusal[];
}

export function admit(
  { history, protection, fresh, layout }: Request,
  proposals: readonly Measured[],
): Admitted {
  const keepers = new Map<string, string>();
  for (const { proposal, strategy } of proposals) {
    if (proposal.action === "keep") keepers.set(proposal.call, `kept by ${strategy}`);
  }

  const admitted: Admitted = { keepers, shortenings: [], prunes: [], folds: [], refusals: [] };
  const unsent = new Set(fresh);
  for (const measured of proposals) {
    const { strategy, proposal } = measured;
    if (proposal.action === "fold") {
      admitted.folds.push({ ...measured, proposal });
      continue;
    }
    const call = history.call(proposal.call);
    if (!call || proposal.action === "keep" || layout.foldOf(call.message)) continue;
    const { action } = proposal;
    const later = "supersededBy" in proposal ? proposal.supersededBy : undefined;
    const losesNothing = action === "shorten" && (proposal.gaps ?? []).every(({ sameAs }) => sameAs);
    const supersededBy = later === undefined ? undefined : history.call(later);
    const reason =
      protection(call, { by: strategy, action, supersededBy, losesNothing }) ??
      keepers.get(call.key) ??
      timingObjection(action, call, unsent);

    if (reason) admitted.refusals.push({ handle: call.handle, strategy, action, reason });
    else if (proposal.action === "shorten" || proposal.action === "condense")
      admitted.shortenings.push({ ...measured, proposal });
    else admitted.prunes.push({ ...measured, proposal });
  }
  return admitted;
}

function timingObjection(
  action: string,
  call: TrackedCall,
  fresh: ReadonlySet<TrackedCall>,
): string | undefined {
  if (action === "shorten" || action === "condense") return fresh.has(call) ? undefined : "already sent";
  // Not only a fresh result: the request that carried one may have failed, and this be its retry.
  return call.message.age === 0 ? "the model has not seen it yet" : undefined;
}
