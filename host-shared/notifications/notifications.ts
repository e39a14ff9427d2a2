import { LRUCache } from "lru-cache";
import type { Notice, PruneNotice } from "../../kernel/index.ts";
import { printableLines } from "../text/layout.ts";
import { tokensIn } from "../text/wording.ts";
import { MAX_SESSIONS } from "../host-calls.ts";
import type { FeaturesContext } from "../port.ts";
import { describePrune, type Shortenings } from "./prune-text.ts";

/** Tells the user what was pruned: once per batch, and once per turn for results shortened as they came. */
export class Notifications {
  readonly #untold = new LRUCache<string, Shortenings>({ max: MAX_SESSIONS });

  constructor(private readonly context: FeaturesContext) {}

  async receive(notice: Notice): Promise<void> {
    if (notice.kind === "problem") return this.context.host.toast(printableLines(notice.message), "warning");
    const { sessionId, shortened, pruned } = notice;
    if (shortened.length > 0) {
      const { results = 0, tokens = 0 } = this.#untold.get(sessionId) ?? {};
      this.#untold.set(sessionId, {
        results: results + shortened.length,
        tokens: tokens + tokensIn(shortened),
      });
    }
    if (pruned.length > 0) await this.#tell(sessionId, notice);
  }

  async endTurn(sessionId: string): Promise<void> {
    if (this.#untold.has(sessionId)) await this.#tell(sessionId, undefined);
  }

  async #tell(sessionId: string, batch: PruneNotice | undefined): Promise<void> {
    const shortenings = this.#untold.get(sessionId);
    this.#untold.delete(sessionId);
    const { host, config: source } = this.context;
    const { config } = await source.current();
    if (config.pruneNotification === "off") return;
    const text = describePrune(batch, shortenings, config);
    if (config.pruneNotificationType === "chat") host.postNotice(sessionId, text);
    else host.toast(text, "info");
  }
}
