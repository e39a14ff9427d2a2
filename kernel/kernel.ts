import type { Logger } from "pino";
import type { Conversation, Outgoing } from "./conversation/conversation.ts";
import { mend } from "./edits/mend.ts";
import type { Statistics } from "./ledger/statistics.ts";
import type { StrategyList } from "./workers/loading/load-strategies.ts";
import type { Notifier } from "./notifier.ts";
import type { Pool } from "./workers/pool.ts";
import { gaugeAfter, type Gauge } from "./reports/gauge.ts";
import type { Reports } from "./reports/reports.ts";
import { outgoing, UNTOUCHED } from "./request/outgoing.ts";
import type { PreparedRequest, Pruner } from "./request/pruner.ts";
import { pendingEdits, type Visit } from "./request/visit.ts";
import type { Visits } from "./request/visits.ts";
import type { Sessions } from "./sessions.ts";
import type { SettingsSource } from "./settings.ts";
import type { MarkerGuard } from "./steering/marker-guard.ts";
import type { Recall } from "./steering/recall.ts";
import type { Steering } from "./steering/steering.ts";
import { messageOf } from "./support/errors.ts";

export interface GaugedRequest extends PreparedRequest {
  /** Absent for a request that we leave alone. */
  readonly gauge?: Gauge | undefined;
}

/** What a host talks to. One kernel serves every session of one project folder. */
export class Kernel {
  private isDisposed = false;

  constructor(
    readonly steering: Steering,
    readonly recall: Recall,
    readonly guard: MarkerGuard,
    readonly reports: Reports,
    private readonly visits: Visits,
    private readonly pruner: Pruner,
    private readonly sessions: Sessions,
    private readonly settings: SettingsSource,
    private readonly statistics: Statistics,
    private readonly pool: Pool,
    private readonly notifier: Notifier,
    private readonly log: Logger,
  ) {}

  /**
   * Decides how a request goes out, and records that it does. Never rejects: after an error or at the
   * deadline it answers with the decisions already made, and the user is told once.
   */
  prepare(conversation: Conversation): Promise<GaugedRequest> {
    return this.safely(conversation, async (visit) => {
      try {
        const prepared = await this.pruner.prepare(visit);
        return { ...prepared, gauge: gaugeAfter(visit, prepared) };
      } catch (error) {
        this.reportError(visit.id, error);
        return alreadyDecided(visit);
      }
    });
  }

  /** The decisions already made, for a request outside the chat, such as a compaction's. Never rejects. */
  project(conversation: Conversation): Promise<Outgoing> {
    return this.safely(conversation, alreadyDecided);
  }

  /** Loads the strategies, if no request has yet, and says how each fared. Never rejects. */
  async strategies(): Promise<StrategyList> {
    return (await this.settings.current()).strategies();
  }

  /** Deletes what is stored for a session that the host has deleted. Never rejects. */
  async forget(sessionId: string): Promise<void> {
    await this.sessions.forget(sessionId).catch((error: unknown) => this.reportError(sessionId, error));
  }

  /** Logs a problem of the host's, and tells the user unless they have been told. */
  reportProblem(message: string, sessionId?: string): void {
    this.notifier.problem({ message, sessionId });
  }

  /** Writes what is unwritten, and ends the workers if no other kernel uses them. */
  async dispose(): Promise<void> {
    if (this.isDisposed) return;
    this.isDisposed = true;
    await this.statistics.flush();
    await this.pool.release();
  }

  private async safely(
    conversation: Conversation,
    job: (visit: Visit) => Promise<Outgoing>,
  ): Promise<Outgoing> {
    if (conversation.messages.length === 0) return UNTOUCHED;
    try {
      return (await this.visits.enter(conversation, job)) ?? UNTOUCHED;
    } catch (error) {
      this.reportError(conversation.sessionId, error);
      return UNTOUCHED;
    }
  }

  private reportError(sessionId: string, error: unknown): void {
    this.log.warn({ sessionId, err: error }, "unexpected error");
    this.notifier.problem({
      sessionId,
      message: `Unexpected error: ${messageOf(error)}`,
      cause: "unexpected error",
    });
  }
}

/** Stores nothing: a pointer whose target this list lacks is expanded for this request alone. */
async function alreadyDecided(visit: Visit): Promise<Outgoing> {
  const edits = pendingEdits(visit);
  await mend(visit.history, edits);
  return outgoing(visit, (call) => edits.of(call));
}
