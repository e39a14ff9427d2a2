import type { TrackedMessage } from "../conversation/tracked.ts";
import { Queue } from "../support/queue.ts";
import { timeSlice } from "../support/time-slice.ts";
import { MirrorLink, type Question } from "./mirror-link.ts";
import { WorkerFailure, type Pool } from "./pool.ts";
import type { Measured, RunnableStrategy } from "./protocol.ts";

export const MAX_STRATEGY_FAILURES = 3;
/** For workers that die through no fault of a strategy. */
const MAX_ATTEMPTS = 3;

/** One session's work in the pool. It outlasts a missed deadline, so that the next request finds it done. */
export class Scanner {
  private readonly link: MirrorLink;
  private readonly queue = new Queue();
  private readonly failures = new Map<string, number>();

  constructor(
    pool: Pool,
    private readonly onFailure: (strategy: string, cause: string) => void,
  ) {
    this.link = new MirrorLink(pool);
  }

  isSwitchedOff(strategy: string): boolean {
    return (this.failures.get(strategy) ?? 0) >= MAX_STRATEGY_FAILURES;
  }

  /** Fills in the token counts of the messages. Rejects when workers keep dying. */
  count(messages: readonly TrackedMessage[]): Promise<void> {
    return this.queue.run(() => this.update(messages));
  }

  /**
   * A strategy that throws, hangs or ends its worker contributes nothing and is reported; the others'
   * proposals still arrive. Rejects when workers keep dying by themselves.
   */
  propose(messages: readonly TrackedMessage[], question: Question): Promise<Measured[]> {
    return this.queue.run(async () => {
      let strategies = question.strategies.filter(({ name }) => !this.isSwitchedOff(name));
      for (let attempts = 0; strategies.length > 0;) {
        try {
          return await this.ask(messages, { ...question, strategies });
        } catch (error) {
          if (!(error instanceof WorkerFailure)) throw error;
          const culprit = strategies[error.culprit ?? -1];
          if (culprit) this.noteFailure(culprit, error.message);
          else if (++attempts === MAX_ATTEMPTS) throw error;
          strategies = strategies.filter((strategy) => strategy !== culprit);
        }
      }
      return [];
    });
  }

  private async ask(messages: readonly TrackedMessage[], question: Question): Promise<Measured[]> {
    await this.link.update(messages);
    const outcomes = await this.link.propose(question);
    if (outcomes === "lost") throw new WorkerFailure("the worker keeps losing the history", undefined);
    const proposals: Measured[] = [];
    for (const [index, outcome] of outcomes.entries()) {
      if ("failure" in outcome) this.noteFailure(question.strategies[index]!, outcome.failure);
      for (const page of "pages" in outcome ? outcome.pages : []) {
        proposals.push(...(JSON.parse(page) as Measured[]));
        await timeSlice.giveWay();
      }
    }
    return proposals;
  }

  private async update(messages: readonly TrackedMessage[], attempt = 1): Promise<void> {
    try {
      await this.link.update(messages);
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
      await this.update(messages, attempt + 1);
    }
  }

  private noteFailure({ name }: RunnableStrategy, cause: string): void {
    this.failures.set(name, (this.failures.get(name) ?? 0) + 1);
    this.onFailure(name, cause);
  }
}
