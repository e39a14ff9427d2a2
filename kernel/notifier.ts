/** What the user and the log are told. */
import type { Host, Notice } from "./host.ts";
import type { Log } from "./log.ts";
import type { Decisions } from "./pipeline/evaluate/evaluate.ts";
import { DeadlineError } from "./support/deadline.ts";
import { messageOf } from "./support/errors.ts";
import { count, excerpt } from "./support/wording.ts";
import { MAX_STRATEGY_FAILURES } from "./workers/scanner.ts";

const MAX_CAUSE_CHARACTERS = 300;

export class Notifier {
  private readonly told = new Set<string>();

  constructor(
    private readonly host: Pick<Host, "notify">,
    private readonly log: Log,
  ) {}

  /** Problems with the same cause are told once. The log gets the cause, and so the message only by default. */
  problem(message: string, sessionId?: string, cause = message): void {
    const key = `${sessionId ?? ""} ${cause}`;
    if (this.told.has(key)) return;
    this.told.add(key);
    this.log.warn({ sessionId }, cause);
    this.send({ kind: "problem", sessionId, message });
  }

  unexpected(sessionId: string, error: unknown): void {
    this.log.warn({ sessionId, err: error }, "unexpected error");
    this.problem(`Unexpected error: ${messageOf(error)}`, sessionId, "unexpected error");
  }

  storageFailed(sessionId: string, message: string): void {
    this.problem(message, sessionId, "the ledger cannot be used");
  }

  strategyFailed(sessionId: string, strategy: string, cause: string): void {
    const message =
      `The strategy "${strategy}" failed: ${excerpt(cause, 0, MAX_CAUSE_CHARACTERS)}. The others still run. ` +
      `After ${MAX_STRATEGY_FAILURES} failures it is switched off for this session.`;
    // The strategy's own words may quote a tool's output, so they stay out of the log.
    this.problem(message, sessionId, `the strategy ${strategy} failed`);
  }

  leftFolded(sessionId: string, calls: number): void {
    if (calls === 0) return;
    const message =
      `The window has no room for ${count(calls, "folded call")} that you have since protected. ` +
      "Protected calls come back as room allows, newest first, and the model can recall the rest.";
    this.problem(message, sessionId, "protected calls stay folded for lack of room");
  }

  decided(sessionId: string, decisions: Decisions): void {
    const { failure, waiting, plan, refusals, pruned, shortened, folds } = decisions;
    const { reason } = plan;
    if (failure) this.scanFailed(sessionId, failure);
    for (const refusal of refusals) this.log.debug({ sessionId, ...refusal }, "refused");
    this.log.debug({ sessionId, waiting: waiting.length, batch: plan.batch.length, reason }, "planned");
    for (const [action, calls] of Object.entries({ pruned, shortened })) {
      for (const { handle, by, reason, tokens } of calls)
        this.log.debug({ sessionId, handle, by, reason, tokens }, action);
    }
    for (const fold of folds) this.log.debug({ sessionId, ...fold }, "folded");
    if (pruned.length + shortened.length + folds.length > 0)
      this.send({ kind: "prune", sessionId, reason, pruned, shortened, folds });
  }

  private scanFailed(sessionId: string, error: Error): void {
    const isLate = error instanceof DeadlineError;
    if (!isLate) this.log.warn({ sessionId, err: error }, "the scan failed");
    const message = `A request went out without new pruning, because ${isLate ? "" : "of an error: "}${messageOf(error)}.`;
    this.problem(message, sessionId, "a request went out without new pruning");
  }

  private send(notice: Notice): void {
    try {
      this.host.notify?.(notice);
    } catch (error) {
      this.log.warn({ err: error }, "the host could not show a notice");
    }
  }
}
