import type { Conversation, Message, Outgoing } from "./conversation/conversation.ts";
import { placeholderFor } from "./conversation/released.ts";
import type { Notifier } from "./notifier.ts";
import type { Refusal } from "./pipeline/evaluate/admit.ts";
import { prepare, repeat } from "./pipeline/pipeline.ts";
import type { Request } from "./pipeline/read.ts";
import { withoutRoom } from "./pipeline/unfold.ts";
import { UNTOUCHED } from "./pipeline/write.ts";
import type { Account } from "./planning/accounts.ts";
import { gaugeAfter, type Gauge } from "./reports/gauge.ts";
import { Reports } from "./reports/reports.ts";
import { NEXT_PROMPT_ID, type Requests } from "./requests.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";
import type { SettingsSource } from "./settings.ts";
import { MarkerGuard } from "./steering/marker-guard.ts";
import { Recall } from "./steering/recall.ts";
import { Steering } from "./steering/steering.ts";
import type { StrategyList } from "./workers/loading/load-strategies.ts";

/** Beyond the edits, all is absent for a request that we leave alone. */
export interface PreparedRequest extends Outgoing {
  /** The modelled bill. */
  readonly account?: Account;
  /** Whether the cache is warm, and why. */
  readonly cache?: { readonly state: "warm" | "cold" | "none"; readonly reason: string };
  readonly gauge?: Gauge;
  /** The proposals that were turned down. */
  readonly refusals?: readonly Refusal[];
}

/** What a host talks to. One kernel serves every session of one project folder. */
export class Kernel {
  readonly steering: Steering;
  readonly reports: Reports;
  readonly recall: Recall;
  readonly guard: MarkerGuard;

  constructor(
    readonly requests: Requests,
    private readonly sessions: Sessions,
    private readonly settings: SettingsSource,
    private readonly notifier: Notifier,
  ) {
    this.steering = new Steering(requests);
    this.reports = new Reports(requests, sessions);
    this.recall = new Recall(sessions);
    this.guard = new MarkerGuard(sessions);
  }

  /**
   * Decides how a request goes out, and records that it does. Never rejects: after an error or at the
   * deadline it answers with the decisions already made, and the user is told once.
   */
  prepare(conversation: Conversation): Promise<PreparedRequest> {
    return this.safely(conversation, "whole", async (request, session) => {
      try {
        this.notifier.leftFolded(session.id, withoutRoom(request).length);
        const { decisions, account, outgoing } = await prepare(request, session);
        session.stored.saveTotals(request.ledger.totals);
        this.notifier.decided(session.id, decisions);
        const { after, refusals } = decisions;
        if (session.history.foldedLongAgo.length > 0) this.sessions.releaseOld(session.id);
        session.gauge = gaugeAfter(request, decisions, session.gauge);
        return { ...outgoing, account, refusals, cache: after.cache, gauge: session.gauge };
      } catch (error) {
        this.notifier.unexpected(session.id, error);
        return repeat(request);
      }
    });
  }

  /** The decisions already made, for a request outside the chat, such as a compaction's. Never rejects. */
  project(conversation: Conversation): Promise<Outgoing> {
    return this.safely(conversation, "part", repeat);
  }

  /**
   * In place of `project` for the request to a host's summariser. It also stores these messages for `recall`,
   * and the requests after the compaction get a note with the user's words behind the summary. Never rejects.
   */
  beforeCompaction(conversation: Conversation): Promise<Outgoing> {
    return this.safely(conversation, "part", async (request, { archive }) => {
      const { history, model, config, canRecall } = request;
      const carriesWords = canRecall && config.strategies.fold?.enabled !== false;
      await archive.keepCompacted(
        history.messages,
        request.now,
        model.compactsAt ?? model.inputLimit ?? Infinity,
        carriesWords,
      );
      return repeat(request);
    });
  }

  /**
   * The messages that the session was last given, if it is still in memory. Those folded long ago have no text
   * or calls. A tool or a command may pass them back with what is newer, so that a host need not keep a copy.
   */
  latestMessages(sessionId: string): Message[] | undefined {
    const messages = this.sessions
      .peek(sessionId)
      ?.history.messages.map((message) => (message.isReleased ? placeholderFor(message) : message.source));
    return messages?.length ? messages.filter(({ id }) => id !== NEXT_PROMPT_ID) : undefined;
  }

  /** Loads the strategies, if no request has yet, and says how each fared. Never rejects. */
  async strategies(): Promise<StrategyList> {
    return (await this.settings.current()).strategies();
  }

  /** Deletes what is stored for a session that the host has deleted. Never rejects. */
  async forget(sessionId: string): Promise<void> {
    await this.sessions
      .forget(sessionId)
      .catch((error: unknown) => this.notifier.unexpected(sessionId, error));
  }

  /** Logs a problem of the host's, and tells the user unless they have been told. */
  reportProblem(message: string, sessionId?: string): void {
    this.notifier.problem(message, sessionId);
  }

  /** Writes what is unwritten, and ends the workers if no other kernel uses them. */
  dispose(): Promise<void> {
    return this.sessions.close();
  }

  private async safely(
    conversation: Conversation,
    extent: "whole" | "part",
    job: (request: Request, session: Session) => PreparedRequest | Promise<PreparedRequest>,
  ): Promise<PreparedRequest> {
    if (conversation.messages.length === 0) return UNTOUCHED;
    try {
      return (await this.requests.open(conversation, job, extent === "part")) ?? UNTOUCHED;
    } catch (error) {
      this.notifier.unexpected(conversation.sessionId, error);
      return UNTOUCHED;
    }
  }
}
