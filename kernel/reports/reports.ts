import type { Conversation } from "../conversation/conversation.ts";
import type { Statistics } from "../ledger/statistics.ts";
import { addTotals, NO_TOTALS, type Totals } from "../planning/accounts.ts";
import type { Sessions } from "../sessions.ts";
import type { Access } from "../steering/access.ts";
import { contextReport, type ContextReport } from "./context.ts";
import { gaugeBefore, type Gauge } from "./gauge.ts";
import { listReport, type ListReport } from "./list.ts";
import { statusReport, type StatusReport } from "./status.ts";

export interface StatsReport {
  readonly session: Totals;
  readonly allTime: Totals;
  readonly sessions: number;
}

/** Figures for the user. None changes what a request holds. Each rejects with a message for the user. */
export class Reports {
  constructor(
    private readonly access: Access,
    private readonly sessions: Sessions,
    private readonly statistics: Statistics,
  ) {}

  status(conversation: Conversation): Promise<StatusReport> {
    return this.access.enter(conversation, statusReport);
  }

  context(conversation: Conversation): Promise<ContextReport> {
    return this.access.preview(conversation, contextReport);
  }

  list(conversation: Conversation): Promise<ListReport> {
    return this.access.preview(conversation, listReport);
  }

  gauge(conversation: Conversation): Promise<Gauge> {
    return this.access.preview(conversation, gaugeBefore);
  }

  async stats(sessionId: string): Promise<StatsReport> {
    const [session, all] = await Promise.all([
      this.sessions.use(sessionId, ({ ledger }) => ledger.state.totals),
      this.statistics.all(),
    ]);
    return { session, allTime: all.reduce(addTotals, NO_TOTALS), sessions: all.length };
  }
}
