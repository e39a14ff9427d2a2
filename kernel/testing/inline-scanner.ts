/** Runs strategies on the test's own thread, where breakpoints and coverage work. */
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import type { StrategyList } from "../workers/loading/load-strategies.ts";
import { MirrorLink, toMirrored, type Question } from "../workers/mirror-link.ts";
import type { Pool } from "../workers/pool.ts";
import type { CallProposal, Measured, MirrorTask, Moment, ProposeTask } from "../workers/protocol.ts";
import type { Scanner, SessionScanner } from "../workers/scanner.ts";
import { measure } from "../workers/thread/measure.ts";
import { Mirror } from "../workers/thread/mirror.ts";
import { countTokens } from "../workers/thread/tokenizer.ts";
import { examine, type Subject, type View } from "./examine.ts";

export interface Staging {
  readonly moment: Omit<Moment, "tokens" | "ordered" | "isReview">;
  /** Whether a waiting edit, due for this many steps, goes in this request. It takes the place of prices. */
  readonly applies: (overdue: number) => boolean;
}

/** Serves one session. */
export class InlineScanner implements Scanner, SessionScanner {
  staging!: Staging;
  /** What the strategies proposed in the latest request, or the fault that one of them made. */
  outcome: readonly Measured[] | Error = [];
  private readonly worker = new InlineWorker();

  constructor(private readonly subjects: readonly Subject[]) {}

  /** The strategy under test comes last. The others rank as built-in ones do. */
  loader = () => (): Promise<StrategyList> => {
    const strategies = this.subjects.map(({ strategy: { name, description }, options }, index) => {
      const isBuiltIn = index < this.subjects.length - 1;
      return { name, description, options, address: "", path: "", enabled: true, isBuiltIn };
    });
    return Promise.resolve({ strategies, problems: [], errors: [], protectedTools: [], untrusted: [] });
  };
  open = (): SessionScanner => this;
  close = (): Promise<void> => Promise.resolve();
  isSwitchedOff = (): boolean => false;
  search = (): Promise<never> => Promise.reject(new Error("the tester has no recall"));
  searchSession = this.search;

  count(messages: readonly TrackedMessage[]): Promise<void> {
    return this.worker.link.count(messages);
  }

  async propose(messages: readonly TrackedMessage[], asked: Question): Promise<Measured[]> {
    const { moment, applies } = this.staging;
    const question = { ...asked, moment: { ...asked.moment, ...moment } };
    const seasoned = await this.worker.view(messages, question);
    const restarted = await new InlineWorker().view(messages, question);
    try {
      this.outcome = this.subjects.flatMap((subject) => examine(subject, seasoned, restarted));
    } catch (error) {
      throw (this.outcome = error as Error);
    }
    return this.outcome.map((measured) => {
      const { overdue = 0 } = measured.proposal as { overdue?: number };
      return { ...measured, proposal: { ...measured.proposal, overdue: applies(overdue) ? 0 : -1 } };
    });
  }

  /** For a call in `message` that no strategy has seen yet. */
  measure(message: TrackedMessage, strategy: string, proposal: CallProposal): Measured {
    const mirror = new Mirror();
    mirror.update({ id: "", revision: 0, keep: 0, append: [toMirrored(message)] });
    return { strategy, proposal, ...measure(proposal, mirror.call(proposal.call)!) };
  }
}

/** A worker's copy of the history, fed by the link that feeds a real one. */
class InlineWorker {
  readonly mirror = new Mirror();
  readonly link = new MirrorLink({ run: this.run.bind(this) as Pool["run"] });
  private snapshot!: View["snapshot"];

  async view(messages: readonly TrackedMessage[], question: Question): Promise<View> {
    await this.link.propose(messages, question);
    return { mirror: this.mirror, snapshot: this.snapshot };
  }

  private run(name: string, input: string[] | MirrorTask): Promise<unknown> {
    if (Array.isArray(input)) return Promise.resolve(input.map(countTokens));
    const task = structuredClone(input);
    this.mirror.update(task);
    if (name === "propose") this.snapshot = this.mirror.show(task as ProposeTask);
    return Promise.resolve([]);
  }
}
