import type { Conversation } from "../conversation/conversation.ts";
import { nameResult } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { noteTokens, originalTokens, storedEdit } from "../edits/draft.ts";
import { tokensSavedBy } from "../edits/edit.ts";
import type { PlacedFold } from "../edits/layout.ts";
import { runOf } from "../edits/notes.ts";
import type { FoldedSteps, PrunedCall } from "../host.ts";
import { describeFold, evaluate, type Decisions } from "../pipeline/evaluate/evaluate.ts";
import type { WaitingEdit } from "../pipeline/evaluate/waiting.ts";
import { preview } from "../pipeline/pipeline.ts";
import type { Request } from "../pipeline/read.ts";
import { isComingBack } from "../pipeline/repair.ts";
import { addTotals, NO_TOTALS, type Totals } from "../planning/accounts.ts";
import type { CacheRules } from "../planning/cache-rules.ts";
import type { Requests } from "../requests.ts";
import type { Session } from "../session.ts";
import type { Sessions } from "../sessions.ts";
import { Deadline } from "../support/deadline.ts";
import { sum } from "../support/sum.ts";
import { contextReport, type ContextReport } from "./context.ts";
import { gaugeBefore, type Gauge } from "./gauge.ts";

/** Whether and how a session is pruned. */
export interface StatusReport {
  /** `broken`: the config has errors, so nothing new is pruned. */
  readonly mode: "automatic" | "manual" | "broken";
  readonly modelId: string;
  readonly rules: CacheRules;
  /** `failed`: switched off for this session after it failed too often. */
  readonly strategies: readonly { readonly name: string; readonly state: "on" | "off" | "failed" }[];
  /** Config errors, and strategies that could not be loaded. */
  readonly problems: readonly string[];
}

/** The session's edits, oldest call first, each with the tokens that it saves. */
export interface ListReport {
  readonly pruned: readonly PrunedCall[];
  /** At their first send. */
  readonly shortened: readonly PrunedCall[];
  /** Pruned, and since restored or protected. */
  readonly comingBack: readonly PrunedCall[];
  /** These go with the next request. */
  readonly next: readonly PrunedCall[];
  readonly waiting: readonly PrunedCall[];
  readonly folds: Readonly<Record<"applied" | "next" | "waiting", readonly FoldedSteps[]>>;
  /** Why `next` goes now or, if it is empty, why everything waits. */
  readonly reason: string;
  readonly pinned: readonly number[];
}

export interface StatsReport {
  readonly session: Totals;
  readonly allTime: Totals;
  readonly sessions: number;
}

/** Figures for the user. None changes what a request holds. Each rejects with a message for the user. */
export class Reports {
  constructor(
    private readonly requests: Requests,
    private readonly sessions: Sessions,
  ) {}

  status(conversation: Conversation): Promise<StatusReport> {
    return this.requests.openNext(conversation, statusReport);
  }

  context(conversation: Conversation): Promise<ContextReport> {
    return this.onNextRequest(conversation, contextReport);
  }

  list(conversation: Conversation): Promise<ListReport> {
    return this.onNextRequest(conversation, listReport);
  }

  gauge(conversation: Conversation): Promise<Gauge> {
    return this.onNextRequest(conversation, gaugeBefore);
  }

  async stats(sessionId: string): Promise<StatsReport> {
    const session = await this.sessions.use(sessionId, ({ ledger }) => ledger.state.totals);
    const all = await this.sessions.allTotals();
    return { session, allTime: all.reduce(addTotals, NO_TOTALS), sessions: all.length };
  }

  private onNextRequest<Report extends object>(
    conversation: Conversation,
    report: (request: Request, decisions: Decisions) => Report,
  ): Promise<Report> {
    return this.requests.openNext(conversation, async (request, session) =>
      report(request, evaluate(request, await preview(request, session))),
    );
  }
}

async function statusReport(request: Request, { scanner }: Session): Promise<StatusReport> {
  const { errors, problems, strategies } = await new Deadline(request.config.workers.deadlineMs).race(
    request.strategies(),
  );
  return {
    mode: errors.length > 0 ? "broken" : request.isManual ? "manual" : "automatic",
    modelId: request.model.modelId,
    rules: request.rules,
    strategies: strategies.map(({ name, enabled }) => ({
      name,
      state: scanner.isSwitchedOff(name) ? "failed" : enabled && request.runsStrategies ? "on" : "off",
    })),
    problems: [...errors, ...problems],
  };
}

function listReport(
  request: Request,
  { before, waiting, waitingFolds, going, folds, plan }: Decisions,
): ListReport {
  const { draft, scale } = before;
  const applied = (call: TrackedCall): PrunedCall => {
    const edit = storedEdit(call)!;
    const { by, reason } = edit.changes.reduce((a, b) => (b.saved > a.saved ? b : a));
    return { ...nameResult(call, tokensSavedBy(edit) * scale), by, reason };
  };
  const planned = ({ call, tokens, change: { by, reason } }: WaitingEdit): PrunedCall => ({
    ...nameResult(call, tokens),
    by,
    reason,
  });
  const folded = ({ fold, first, last }: PlacedFold): FoldedSteps[] => {
    const gone = request.history.messages.slice(first, last + 1).filter((message) => draft.isFolded(message));
    const tokens = scale * (sum(gone, originalTokens) - sum(fold.notes, ([, text]) => noteTokens(text)));
    return gone.length > 0
      ? [{ ...runOf(gone), by: fold.by, reason: fold.reason, tokens: Math.round(tokens) }]
      : [];
  };
  const edited = draft.calls.filter((call) => storedEdit(call)?.changes.length);
  const isKept = (call: TrackedCall): boolean => !isComingBack(request, call);
  const isPruned = (call: TrackedCall): boolean =>
    storedEdit(call)!.changes.some(({ kind }) => kind === "removal" || kind === "omission");
  const inBatch = new Set<unknown>(plan.batch);
  return {
    pruned: edited.filter((call) => isKept(call) && isPruned(call)).map(applied),
    shortened: edited.filter((call) => isKept(call) && !isPruned(call)).map(applied),
    comingBack: edited.filter((call) => !isKept(call)).map(applied),
    next: waiting.filter((edit) => inBatch.has(edit)).map(planned),
    waiting: waiting.filter((edit) => !going.has(edit)).map(planned),
    folds: {
      applied: draft.layout.folds.flatMap(folded),
      next: folds,
      waiting: waitingFolds.filter((fold) => !inBatch.has(fold)).map(describeFold),
    },
    reason: plan.reason,
    pinned: [...request.ledger.pins],
  };
}
