import { pino } from "pino";
import { configSchema } from "../config/schema.ts";
import type { Call, Message, Rewrite } from "../conversation/conversation.ts";
import type { Change } from "../edits/edit.ts";
import { mend } from "../edits/mend.ts";
import { render } from "../edits/render.ts";
import { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { Journal } from "../ledger/journal.ts";
import { Ledger } from "../ledger/ledger.ts";
import type { Measured, Moment } from "../workers/protocol.ts";
import { createProtection } from "../protection/protection.ts";
import { candidatesFor } from "../request/candidates.ts";
import { isShorter, offersOf, withChange } from "../request/offers.ts";
import { screen, type Screened } from "../request/screen.ts";
import { shortenFresh } from "../request/shorten.ts";
import { pendingEdits, type Visit } from "../request/visit.ts";
import type { Remove, Shorten } from "../strategy-api.ts";
import { measure } from "../workers/thread/measure.ts";
import { PROJECT, type TestCall } from "./builders.ts";
import { examine, type Subject } from "./examine.ts";
import { InlineWorker } from "./inline-worker.ts";

/** No provider counts here, so its tokens are ours. */
const UNSCALED = 1;

class UnwrittenJournal extends Journal {
  override async append(): Promise<void> {}
}

export interface Request {
  readonly moment: Moment;
  /** Whether a waiting edit, due for this many steps, goes in this request. It stands in for the planner. */
  readonly applies: (overdue: number) => boolean;
}

/** A session in memory. Its requests take the kernel's own road, with the default config. */
export class TestSession {
  /** Why the kernel turned proposals down. */
  readonly refusals = new Set<string>();
  private readonly messages: Message[] = [];
  private readonly built = new Map<Call, TestCall>();
  private readonly history = new History({ describe: (call) => this.built.get(call)!.facts });
  private readonly ledger = new Ledger(new UnwrittenJournal(""), () => undefined);
  private readonly worker = new InlineWorker();
  private readonly log = pino(
    { level: "debug" },
    { write: (line) => this.refusals.add((JSON.parse(line) as { reason: string }).reason) },
  );
  private readonly visit: Visit;
  private sentCalls = 0;

  constructor(private readonly subjects: readonly Subject[]) {
    const { history, ledger } = this;
    const config = configSchema.parse({});
    const settings = { config, protection: createProtection(config, PROJECT, {}) };
    // The steps used here read no other part of a visit.
    this.visit = { id: "test", history, ledger, settings, conversation: {} } as Visit;
  }

  get calls(): readonly TrackedCall[] {
    return this.history.calls;
  }

  add(role: Message["role"], texts: readonly string[], made: readonly TestCall[] = []): void {
    const id = `m${this.messages.length + 1}`;
    const calls = made.map((each, position) => {
      const call = { ...each, providerId: `${id}-${position}` };
      this.built.set(call, each);
      return call;
    });
    this.messages.push({ id, role, time: 0, texts, reasoning: [], attachments: 0, calls });
  }

  /** Sends the history so far, and returns what the strategies proposed. */
  async request({ moment, applies }: Request): Promise<Measured[]> {
    const { history, ledger, visit } = this;
    await history.update(this.messages);
    await ledger.register(history.calls);
    const unsent = history.calls.slice(this.sentCalls);
    this.sentCalls = history.calls.length;
    const fresh = unsent.filter((call) => !this.built.get(call.source)!.pruned);
    for (const call of unsent) await this.pruneAsBuilt(call, moment);

    const question = { moment, fresh: fresh.map(({ key }) => key), editOf: ledger.editOf.bind(ledger) };
    const seasoned = await this.worker.view(history.messages, question);
    const restarted = await new InlineWorker().view(history.messages, question);
    const proposals = this.subjects.flatMap((subject) => examine(subject, seasoned, restarted));
    await this.apply(await screen(visit, proposals, new Set(fresh), this.log), fresh, applies);
    return proposals;
  }

  /** Nothing for a call that goes out as it is. */
  rewriteOf(call: TrackedCall): Rewrite | undefined {
    const edit = this.ledger.editOf(call);
    return edit && render(edit, call);
  }

  changesOf(call: TrackedCall): readonly Change[] {
    return pendingEdits(this.visit).changesOf(call);
  }

  private async apply(
    { shortenings, prunes }: Screened,
    fresh: readonly TrackedCall[],
    applies: Request["applies"],
  ): Promise<void> {
    const { visit } = this;
    const edits = pendingEdits(visit);
    for (const call of fresh) {
      const own = shortenings.filter(({ proposal }) => proposal.call === call.key);
      shortenFresh(visit, edits, call, own);
    }
    const offers = await offersOf(visit, edits, prunes);
    for (const { call, change, overdue } of await candidatesFor(visit, edits, UNSCALED, offers, [])) {
      const edit = withChange(edits, call, change);
      if (applies(overdue) && isShorter(edits, call, edit)) edits.set(call, edit);
    }
    await mend(this.history, edits);
    await this.ledger.record({ edits: [...edits.changed].map(([call, edit]) => [call.key, edit ?? null]) });
  }

  /** Carries out `removed()` and `shortened()`, in the name of an earlier strategy. */
  private async pruneAsBuilt(call: TrackedCall, moment: Moment): Promise<void> {
    const { pruned } = this.built.get(call.source)!;
    if (!pruned) return;
    const question = { moment, fresh: [], editOf: () => undefined };
    const { mirror } = await new InlineWorker().view(this.history.messages, question);
    const base = { call: call.key, reason: "pruned earlier" };
    const measured = <Kind extends Remove | Shorten>(proposal: Kind): Measured<Kind> => ({
      strategy: "earlier",
      proposal,
      ...measure(proposal, mirror.call(call.key)!),
    });
    if (pruned === "removed") {
      const prunes = [measured({ ...base, action: "remove" })];
      await this.apply({ shortenings: [], prunes }, [], () => true);
    } else {
      const gaps = pruned.map((range) => ({ ...range, note: "left out earlier" }));
      const shortenings = [measured({ ...base, action: "shorten", gaps })];
      await this.apply({ shortenings, prunes: [] }, [call], () => true);
    }
    if (this.changesOf(call).length === 0) {
      throw new Error(`The result of "${call.facts.label}" is too small to have been pruned.`);
    }
  }
}
