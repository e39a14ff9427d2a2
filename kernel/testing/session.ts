import { ConfigSource } from "../config/config-source.ts";
import { createKernel } from "../container.ts";
import type { Call, Conversation, Message, Outgoing } from "../conversation/conversation.ts";
import { callKey } from "../conversation/tracked-call.ts";
import { Draft } from "../edits/draft.ts";
import { stateOf } from "../edits/edit.ts";
import type { Kernel } from "../kernel.ts";
import { NO_STORE } from "../ledger/store.ts";
import { silentLog } from "../log.ts";
import { editsIn } from "../pipeline/commit.ts";
import { evaluate } from "../pipeline/evaluate/evaluate.ts";
import { preview } from "../pipeline/pipeline.ts";
import { UNTOUCHED } from "../pipeline/write.ts";
import type { Measured } from "../workers/protocol.ts";
import { PROJECT, type TestCall } from "./builders.ts";
import type { Subject } from "./examine.ts";
import { InlineScanner, type Staging } from "./inline-scanner.ts";
import type { CallOutcome } from "./outcome.ts";

/** Without a cache, every edit goes when it is due, which leaves the timing to the tester. */
const CONFIG = {
  cache: { "*": { enabled: false } },
  tools: { settings: { nudgeEnabled: false } },
  workers: { deadlineMs: 600_000 },
};

/** A session in memory, on a kernel with the default protections. */
export class TestSession {
  /** Why the kernel turned proposals down. */
  readonly refusals = new Set<string>();
  private readonly messages: Message[] = [];
  private readonly built = new Map<Call, TestCall>();
  private readonly scanner: InlineScanner;
  private readonly kernel: Kernel;
  private outgoing: Outgoing = UNTOUCHED;

  constructor(subjects: readonly Subject[]) {
    this.scanner = new InlineScanner(subjects);
    const host = { describe: (call: Call) => this.built.get(call)!.facts, canFold: true };
    this.kernel = createKernel(
      { host, directory: PROJECT, config: ConfigSource.of(CONFIG), strategies: [] },
      { scanner: this.scanner, store: NO_STORE, clock: () => 0, log: silentLog() },
    );
  }

  async add(role: Message["role"], texts: readonly string[], made: readonly TestCall[] = []): Promise<void> {
    const id = `m${this.messages.length + 1}`;
    const calls = made.map((each, position) => ({ ...each, providerId: `${id}-${position}` }));
    for (const call of calls) this.built.set(call, call);
    this.messages.push({ id, role, time: 0, texts, reasoning: [], attachments: 0, calls });
    for (const [position, { pruned }] of made.entries())
      if (pruned) await this.prune(callKey(id, position), pruned);
  }

  /** Sends the history so far, and returns what the strategies proposed. */
  async request(staging: Staging): Promise<readonly Measured[]> {
    const { scanner } = this;
    Object.assign(scanner, { staging, outcome: [] });
    const prepared = await this.kernel.prepare(this.conversation);
    if (scanner.outcome instanceof Error) throw scanner.outcome;
    for (const { reason } of prepared.refusals ?? []) this.refusals.add(reason);
    this.outgoing = prepared;
    return scanner.outcome;
  }

  /** Each call as the latest request showed it. */
  async calls(): Promise<CallOutcome[]> {
    const { draft, history } = (await this.kernel.requests.open(this.conversation, (request) => ({
      draft: new Draft(request),
      history: request.history,
    })))!;
    return history.unpackAllCalls().map((call) => {
      if (draft.isFolded(call.message))
        return { id: call.key, state: "folded", text: "", input: {}, attachments: [] };
      const { result, input, attachments } = call.source;
      const rewrite = this.outgoing.rewrites.get(call.source);
      return {
        id: call.key,
        state: stateOf(draft.changesOf(call)),
        text: rewrite?.result ?? result,
        input: Object.fromEntries(
          Object.entries(input).filter(([name]) => !rewrite?.omitArguments.includes(name)),
        ),
        attachments: rewrite?.dropAttachments ? [] : attachments,
      };
    });
  }

  get notes(): string[] {
    return [...this.outgoing.notes.values()];
  }

  private get conversation(): Conversation {
    return {
      sessionId: "test",
      model: { providerId: "test", modelId: "test" },
      messages: [...this.messages],
    };
  }

  /** Carries out `removed()` and `shortened()`, before any strategy has seen the call. */
  private async prune(key: string, pruned: NonNullable<TestCall["pruned"]>): Promise<void> {
    await this.kernel.requests.open(this.conversation, async (request, session) => {
      const call = request.history.call(key)!;
      const scan = await preview({ ...request, runsStrategies: false }, session);
      const reason = "pruned earlier";
      const gaps =
        pruned === "removed" ? [] : pruned.map((range) => ({ ...range, note: "left out earlier" }));
      const proposals = [
        this.scanner.measure(call.message, "earlier", { action: "shorten", call: key, reason, gaps }),
      ];
      const orders =
        pruned === "removed" ? [{ handle: call.handle, by: "sweep", reason, isUrgent: false } as const] : [];
      const { draft } = evaluate({ ...request, fresh: [call] }, { ...scan, proposals }, orders).after;
      if (draft.changesOf(call).length === 0) {
        throw new Error(`The result of "${call.facts.label}" is too small to have been pruned.`);
      }
      session.ledger.record(editsIn(draft));
    });
  }
}
