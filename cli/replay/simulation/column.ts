import {
  isCompactionDue,
  keptTailStart,
  sum,
  summariserBill,
  SUMMARY_TOKENS,
  UNTOUCHED,
  type Bill,
  type Call,
  type Message,
  type Model,
  type Outgoing,
} from "../../../kernel/index.ts";
import type { Needs, Readings } from "./needs.ts";
import type { Charge, Provider } from "./provider.ts";
import {
  emptyMessage,
  Requests,
  shows,
  summarisedTokens,
  tokensOf,
  type Request,
  type Sent,
} from "./request.ts";

/** A word that is one token. */
const SUMMARY = " summary".repeat(SUMMARY_TOKENS);

/** Edits a history for the model that gets it. */
export interface Plugin {
  prepare(messages: readonly Message[], model: Model): Promise<Outgoing>;
  /** For the summariser's request, which takes no new decisions. */
  beforeCompaction(messages: readonly Message[], model: Model): Promise<Outgoing>;
}

export const NO_PLUGIN: Plugin = {
  prepare: () => Promise.resolve(UNTOUCHED),
  beforeCompaction: () => Promise.resolve(UNTOUCHED),
};

/** What it took to get one recorded reply. */
export interface Exchange {
  /** Of the request that the reply answers, and of any that a compaction or a refetch added before it. */
  readonly bills: Bill[];
  /** The size of the last of them. */
  tokens: number;
  markerTokens: number;
  cacheLoss?: string | undefined;
  compactions: number;
  isRefetched: boolean;
  /** True if the reply quotes a line that the plugin had hidden. */
  isBlind: boolean;
}

/** One column of the report: a host that works through the recording, with or without the plugin. */
export class Column {
  private history: Message[] = [];
  private readonly requests = new Requests();
  private request: Request = [];
  /** What the provider reported for the latest reply. */
  private usedTokens = 0;
  private isCompactionOrdered = false;
  /** The ids of the messages that a summary stands for. */
  private readonly summarised = new Set<string>();
  /** The id of the message in which the latest search ended. The lines of one edit mostly stand together. */
  private foundIn = "";
  private ownMessages = 0;

  constructor(
    private readonly plugin: Plugin,
    private readonly provider: Provider,
    private readonly readings: Readings,
  ) {}

  add(message: Message): void {
    this.history.push(message);
  }

  /** As the user does with `/compact`. */
  orderCompaction(): void {
    this.isCompactionOrdered = true;
  }

  async answer(reply: Message, model: Model, needs: Needs): Promise<Exchange> {
    const exchange: Exchange = {
      bills: [],
      tokens: 0,
      markerTokens: 0,
      compactions: 0,
      isRefetched: false,
      isBlind: false,
    };
    let charge = await this.send(model, reply.time, exchange);
    const lines = needs.lines.filter((line) => !this.isShown(line));
    exchange.isBlind = lines.some((line) => this.history.findLast((message) => shows(message, line)));
    const sources = this.sourcesOf(lines, needs);
    if (sources.length > 0) {
      exchange.isRefetched = true;
      const refetch = this.ownMessage("assistant", reply.time);
      const calls = sources.map((call) => ({ ...call, providerId: `${refetch.id}-${call.providerId}` }));
      this.receive({ ...refetch, calls }, model, charge);
      charge = await this.send(model, reply.time, exchange);
    }
    this.receive(reply, model, charge);
    return exchange;
  }

  /** How many of these prompts the latest request holds, word for word. */
  countShown(prompts: readonly Message[]): number {
    const sent = new Set(this.request.map(({ message }) => message.id));
    // The plugin repeats earlier prompts behind a summary. Each copy there counts for one prompt.
    let repeated = this.request.find(({ noteAfter }) => noteAfter?.isSummary)?.message.texts[0] ?? "";
    const takeCopyOf = ({ texts }: Message): boolean =>
      repeated !== (repeated = repeated.replace(`]\n${texts.join("\n")}\n[dcp`, "]\n[dcp"));
    return prompts.filter((prompt) => sent.has(prompt.id) || takeCopyOf(prompt)).length;
  }

  private async send(model: Model, time: number, exchange: Exchange): Promise<Charge> {
    if (this.isCompactionOrdered || isCompactionDue(model, this.usedTokens, 0))
      await this.compact(model, time, exchange);
    await this.prepare(model);
    const overflows = isCompactionDue(model, 0, this.provider.sizeOf(this.request));
    if (overflows && (await this.compact(model, time, exchange))) await this.prepare(model);

    const charge = this.provider.charge(this.request, model, time);
    exchange.bills.push(charge);
    exchange.tokens = charge.tokens;
    exchange.markerTokens += sum(this.request, ({ markerTokens }) => markerTokens);
    exchange.cacheLoss ??= charge.cacheLoss;
    return charge;
  }

  private async prepare(model: Model): Promise<void> {
    const history = [...this.history];
    this.request = this.requests.of(history, await this.plugin.prepare(history, model));
  }

  /** The recorded usage belongs to another request, so the reply reports this one's. */
  private receive(reply: Message, { providerId, modelId }: Model, { tokens, cached }: Bill): void {
    const output = reply.usage?.output ?? 0;
    const usage = { input: tokens - cached, cacheRead: cached, cacheWrite: 0, output };
    this.history.push({ ...reply, model: { providerId, modelId }, usage });
    this.usedTokens = tokens + output;
  }

  /** Says whether there was anything to summarise. */
  private async compact(model: Model, time: number, exchange: Exchange): Promise<boolean> {
    const sizes = this.history.map((message) => ({ role: message.role, tokens: tokensOf(message) }));
    const head = this.history.slice(0, keptTailStart(model, sizes));
    this.isCompactionOrdered = false;
    if (head.every(({ isSummary }) => isSummary)) return false;

    const request = new Requests().of(head, await this.plugin.beforeCompaction(head, model));
    exchange.bills.push(summariserBill(model, sum(request, summarisedTokens)));
    exchange.compactions++;
    for (const { id } of head) this.summarised.add(id);
    const summary = { ...this.ownMessage("user", time), texts: [SUMMARY], isSummary: true };
    this.history = [summary, ...this.history.slice(head.length)];
    this.usedTokens = 0;
    return true;
  }

  /** The calls that the agent would have to make again. A summary keeps every name, but no line. */
  private sourcesOf(hiddenLines: readonly string[], { names }: Needs): Call[] {
    const hiddenNames = names.filter(
      ({ text, firstIn, lastIn, source }) =>
        source && !this.summarised.has(firstIn) && !this.isShown(text, lastIn),
    );
    const sources = [
      ...hiddenLines.map((line) => this.readings.sourceOf(line)),
      ...hiddenNames.map(({ source }) => source),
    ];
    return [...new Set(sources)].filter((call) => call !== undefined);
  }

  /** Looking first in the likeliest message spares most searches. */
  private isShown(text: string, likeliest = this.foundIn): boolean {
    const first = this.request.findLast(({ message }) => message.id === likeliest);
    const holdsText = ({ message }: Sent): boolean => shows(message, text);
    const sent = first && holdsText(first) ? first : this.request.findLast(holdsText);
    this.foundIn = sent?.message.id ?? this.foundIn;
    return sent !== undefined;
  }

  private ownMessage(role: Message["role"], time: number): Message {
    return emptyMessage(`replay-${++this.ownMessages}`, role, time);
  }
}
