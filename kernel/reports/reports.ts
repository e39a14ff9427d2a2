import type { Conversation } from "../conversation/conversation.ts";
import { evaluate, type Decisions } from "../pipeline/evaluate/evaluate.ts";
import { preview } from "../pipeline/pipeline.ts";
import type { Request } from "../pipeline/read.ts";
import { inTime } from "../pipeline/scan.ts";
import { addTotals, NO_TOTALS, type Totals } from "../planning/accounts.ts";
import type { CacheRules } from "../planning/cache-rules.ts";
import type { Requests } from "../requests.ts";
import type { Session } from "../session.ts";
import type { Sessions } from "../sessions.ts";
import { callReport, digestsOf, type CallReport } from "./call.ts";
import { contextReport, type ContextReport } from "./context.ts";
import { gaugeBefore, type Gauge } from "./gauge.ts";
import { listReport, type ListReport } from "./list.ts";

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

  call(conversation: Conversation, id: string): Promise<CallReport> {
    return this.onNextRequest(conversation, (...opened) => callReport(...opened, id));
  }

  /** Word for word as the next request holds them. */
  digests(conversation: Conversation): Promise<string[]> {
    return this.onNextRequest(conversation, (_, decisions) => digestsOf(decisions));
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
    report: (request: Request, decisions: Decisions, session: Session) => Report | Promise<Report>,
  ): Promise<Report> {
    return this.requests.openNext(conversation, async (request, session) =>
      report(request, evaluate(request, await preview(request, session)), session),
    );
  }
}

async function statusReport(request: Request, { scanner }: Session): Promise<StatusReport> {
  const { errors, problems, strategies } = await inTime(request, request.strategies());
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
