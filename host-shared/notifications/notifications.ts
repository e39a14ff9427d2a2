import { LRUCache } from "lru-cache";
import type { ConfigSource, Notice, PruneNotice } from "../../kernel/index.ts";
import { printableLines } from "../text/layout.ts";
import { tokensIn } from "../text/wording.ts";
import { MAX_SESSIONS } from "../host-calls.ts";
import type { ToastVariant } from "../adapter.ts";
import { describePrune, type Shortenings } from "./prune-text.ts";

/** Both return at once and never throw. */
interface Display {
  toast(message: string, variant: ToastVariant): void;
  /** Adds text to the transcript, once the session is idle. */
  post(sessionId: string, text: string): void;
}

/** Tells the user what was pruned or folded: once per batch, and once per turn for results shortened as they came. */
export class Notifications {
  readonly #untold = new LRUCache<string, Shortenings>({ max: MAX_SESSIONS });

  constructor(
    private readonly config: ConfigSource,
    private readonly display: Display,
  ) {}

  async receive(notice: Notice): Promise<void> {
    if (notice.kind === "problem") return this.display.toast(printableLines(notice.message), "warning");
    const { sessionId, shortened, pruned, folds } = notice;
    if (shortened.length > 0) {
      const { results = 0, tokens = 0 } = this.#untold.get(sessionId) ?? {};
      this.#untold.set(sessionId, {
        results: results + shortened.length,
        tokens: tokens + tokensIn(shortened),
      });
    }
    if (pruned.length + folds.length > 0) await this.#tell(sessionId, notice);
  }

  async endTurn(sessionId: string): Promise<void> {
    if (this.#untold.has(sessionId)) await this.#tell(sessionId, undefined);
  }

  async #tell(sessionId: string, batch: PruneNotice | undefined): Promise<void> {
    const shortenings = this.#untold.get(sessionId);
    this.#untold.delete(sessionId);
    const { config } = await this.config.current();
    if (config.pruneNotification === "off") return;
    const text = describePrune(batch, shortenings, config);
    if (config.pruneNotificationType === "chat") this.display.post(sessionId, text);
    else this.display.toast(text, "info");
  }
}
