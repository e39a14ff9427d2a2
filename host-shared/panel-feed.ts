import { LRUCache } from "lru-cache";
import { count, messageOf, tokenCount, type Gauge, type Totals } from "../kernel/index.ts";
import { printableLines } from "./text/layout.ts";
import { percent, savingsOf } from "./text/wording.ts";
import { MAX_SESSIONS } from "./host-calls.ts";
import type { FeaturesContext } from "./features.ts";
import type { PanelContent } from "./adapter.ts";

/** Keeps the figures beside a session current. It sends finished text, so that a terminal needs no kernel. */
export class PanelFeed {
  readonly #watched = new LRUCache<string, true>({ max: MAX_SESSIONS });

  constructor(
    private readonly context: FeaturesContext,
    private readonly send: (content: PanelContent) => void,
    private readonly isOneLine = false,
  ) {}

  watch(sessionId: string): Promise<void> {
    this.#watched.set(sessionId, true);
    return this.refresh(sessionId);
  }

  /** Loads the whole history, so it does nothing for a session that no panel has shown. Never rejects. */
  async refresh(sessionId: string): Promise<void> {
    if (!this.#watched.has(sessionId)) return;
    const { host, kernel } = this.context;
    // A terminal shows a new session before the server has it. Its first request fills the panel.
    const conversation = await host.loadConversation(sessionId).catch(() => undefined);
    if (!conversation?.messages.length) return;
    try {
      this.show(sessionId, await kernel().reports.gauge(conversation));
    } catch (error) {
      this.send({ sessionId, text: printableLines(messageOf(error)) });
    }
  }

  show(sessionId: string, gauge: Gauge): void {
    const { cache } = gauge;
    const text = this.isOneLine ? statusLine(gauge) : panelText(gauge);
    const later =
      cache.state === "warm" ? { afterMs: cache.forMs, text: text.replace("warm", "cold") } : undefined;
    this.send({ sessionId, text, later });
  }
}

/** Aligned by hand, since `table` measures every cell and this runs in each request. */
function panelText({ tokens, inputLimit, totals, waitingTokens, isManual, cache }: Gauge): string {
  const { foldedSteps, compactionsAvoided } = totals;
  const ofLimit = inputLimit ? `of ${tokenCount(inputLimit)} (${percent(tokens, inputLimit)})` : "tokens";
  return [
    `Context  ${tokenCount(tokens)} ${ofLimit}`,
    `Saved    ${saved(totals)}`,
    `Cache    ${cache.state}`,
    `Waiting  ${tokenCount(waitingTokens)} tokens`,
    ...(foldedSteps > 0 ? [`Folded   ${count(foldedSteps, "step")}`] : []),
    ...(compactionsAvoided > 0 ? [`Avoided  ${count(compactionsAvoided, "compaction")}`] : []),
    ...(isManual ? ["Mode     manual"] : []),
  ].join("\n");
}

/** A host with a status line shows the size of the context there itself. */
function statusLine({ totals, waitingTokens, isManual, cache }: Gauge): string {
  return [
    `DCP saved ${saved(totals)}`,
    `cache ${cache.state}`,
    ...(waitingTokens > 0 ? [`${tokenCount(waitingTokens)} waiting`] : []),
    ...(totals.foldedSteps > 0 ? [`${count(totals.foldedSteps, "step")} folded`] : []),
    ...(totals.compactionsAvoided > 0 ? [`${count(totals.compactionsAvoided, "compaction")} avoided`] : []),
    ...(isManual ? ["manual"] : []),
  ].join(" · ");
}

function saved(totals: Totals): string {
  const { tokens, dollars } = savingsOf(totals);
  return `${tokens} tokens${totals.baseline.dollars > 0 ? `, ${dollars}` : ""}`;
}
