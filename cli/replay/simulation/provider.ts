import {
  cacheRulesFor,
  inDollars,
  type Bill,
  type CacheRules,
  type Config,
  type Model,
} from "../../../kernel/index.ts";
import type { Request, Sent } from "./request.ts";

export interface Charge extends Bill {
  /** Why the cache was empty, where it would otherwise have served the request. */
  readonly cacheLoss: string | undefined;
}

/** Where an earlier request ended, which is where a hit can end. */
interface Breakpoint {
  readonly messages: number;
  usedAt: number;
}

/** Stands in for the provider: it keeps a prefix cache, and bills what it is sent. It trusts no forecast of the planner's. */
export class Provider {
  private previous: { request: Request; model: Model; time: number } | undefined;
  private breakpoints: Breakpoint[] = [];

  /** `fixedTokens` is the size of the system text and the tool definitions. */
  constructor(
    private readonly config: Config,
    private readonly fixedTokens: number,
  ) {}

  sizeOf(request: Request, messages = request.length): number {
    let tokens = this.fixedTokens;
    for (let index = 0; index < messages; index++) tokens += request[index]!.tokens;
    return tokens;
  }

  charge(request: Request, model: Model, time: number): Charge {
    const rules = cacheRulesFor(model, this.config);
    const cacheLoss = rules.enabled ? this.cacheLossBefore(model, time, rules) : undefined;
    const isWarm = rules.enabled && this.previous && !cacheLoss;
    if (!isWarm) this.breakpoints = [];
    const cached = isWarm ? this.sizeOf(request, this.hitIn(request, time, rules)) : 0;
    this.previous = { request, model, time };
    this.breakpoints.push({ messages: request.length, usedAt: time });

    const tokens = this.sizeOf(request);
    const cost = rules.enabled ? cached * rules.readPrice + (tokens - cached) * rules.writePrice : tokens;
    return { tokens, cached, cost, dollars: inDollars(cost, model, tokens), cacheLoss };
  }

  private cacheLossBefore(model: Model, time: number, { lifetimeMs }: CacheRules): string | undefined {
    const { previous } = this;
    if (!previous) return undefined;
    if (previous.model.providerId !== model.providerId || previous.model.modelId !== model.modelId)
      return "the model changed";
    return time - previous.time >= lifetimeMs ? "the cache expired" : undefined;
  }

  /** How many messages a warm cache serves. */
  private hitIn(request: Request, time: number, { lookback, lifetimeMs }: CacheRules): number {
    const before = this.previous!.request;
    let same = 0;
    while (same < before.length && before[same] === request[same]) same++;
    const { breakpoints } = this;
    while (breakpoints.length > 0 && breakpoints.at(-1)!.messages > same) breakpoints.pop();
    if (same === before.length || lookback === Infinity) return same;

    const latest = breakpoints.at(-1);
    if (!latest || time - latest.usedAt >= lifetimeMs) return 0;
    const distance = request.slice(latest.messages).reduce((all, sent) => all + positionsOf(sent), 0);
    if (distance > lookback) return 0;
    latest.usedAt = time;
    return latest.messages;
  }
}

/** As a lookback counts them: a run of calls is one, and so is a run of results. */
function positionsOf({ message: { texts, reasoning, attachments, calls } }: Sent): number {
  return texts.length + reasoning.length + attachments + (calls.length > 0 ? 2 : 0);
}
