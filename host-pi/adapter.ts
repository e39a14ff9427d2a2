import type { Adapter, PanelContent, ToastVariant } from "../host-shared/adapter.ts";
import type { Conversation, Message, Model, OutputCap } from "../kernel/index.ts";
import type { Context, Input, Pi, PiMessage } from "./api.ts";
import { isSentInput, readRequest } from "./messages.ts";
import { toModel } from "./models.ts";

/** Of our entries in a session, our status line and our section of the system prompt. */
export const KEY = "dcp";
/** A router, which picks a real model for each request. */
const VIRTUAL_API = "pi-virtual";

/** Everything that we ask of pi. It loads an extension anew for each session, so there is only one. */
export class PiSession implements Adapter {
  readonly name = "pi";
  readonly hasStatusLine = true;
  readonly id: string;
  #storedInputs = new Set<number>();
  #statusTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pi: Pi,
    private readonly context: Context,
    readonly refreshStatus: () => void,
  ) {
    this.id = context.sessionManager.getSessionId();
  }

  /** Those of the present branch, as a request holds them before any extension has changed it. */
  storedMessages(): PiMessage[] {
    return this.context.sessionManager.buildSessionProjection().messages;
  }

  /**
   * For one request. What another extension adds to a request alone is new each time, and would pass for
   * a new turn or a compaction. The session is read only when an input is unknown, which is once a turn.
   */
  storedInputTest(): (input: Input) => boolean {
    let isCurrent = false;
    return ({ timestamp }) => {
      if (!isCurrent && !this.#storedInputs.has(timestamp)) {
        this.#storedInputs = new Set(
          this.storedMessages()
            .filter(isSentInput)
            .map((each) => each.timestamp),
        );
        isCurrent = true;
      }
      return this.#storedInputs.has(timestamp);
    };
  }

  toConversation(messages: readonly Message[]): Conversation {
    const tools = this.pi.getActiveTools();
    return {
      sessionId: this.id,
      model: this.#model(messages),
      messages,
      isSubAgent: false,
      warmedAt: this.#warmedAt(),
      lacksRecall: !tools.includes("recall"),
      pruningTools: (["discard", "extract"] as const).filter((name) => tools.includes(name)),
    };
  }

  loadConversation(): Promise<Conversation> {
    return Promise.try(() => {
      const { messages } = readRequest(this.storedMessages());
      const last = messages.at(-1);
      if (!last || this.context.isIdle()) return this.toConversation(messages);
      const calls = last.calls.filter(({ isFixed }) => !isFixed);
      return this.toConversation(messages.with(-1, { ...last, calls }));
    });
  }

  /** pi cuts no output of an extension's tool. These are the limits of its own. */
  outputCap(): Promise<OutputCap> {
    return Promise.resolve({ lines: 2000, bytes: 51_200 });
  }

  toast(message: string, variant: ToastVariant): Promise<void> {
    return Promise.try(() => {
      if (this.context.hasUI) this.context.ui.notify(message, variant);
      else if (variant === "warning") console.error(message);
    });
  }

  addToTranscript(_: string, text: string): Promise<void> {
    return Promise.try(() => {
      const { mode, hasUI, ui } = this.context;
      if (mode === "tui") this.pi.appendEntry(KEY, text);
      else if (hasUI) ui.notify(text, "info");
      else console.error(text);
    });
  }

  showPanel({ text, later }: PanelContent): Promise<void> {
    return Promise.try(() => {
      this.clearStatusTimer();
      this.context.ui.setStatus(KEY, text);
      // By then pi may have kept the cache warm.
      if (later) this.#statusTimer = setTimeout(this.refreshStatus, later.afterMs).unref();
    });
  }

  clearStatusTimer(): void {
    clearTimeout(this.#statusTimer);
  }

  /** pi records it in the branch, at the earliest while the latest reply was being written. */
  #warmedAt(): number | undefined {
    const { sessionManager } = this.context;
    let entry = sessionManager.getLeafEntry();
    for (let replies = 0; entry && replies < 2; entry = sessionManager.getEntry(entry.parentId ?? "")) {
      if (entry.type === "usage" && entry.kind === "cache_warm") return Date.parse(entry.timestamp);
      if (entry.type === "message" && entry.message.role === "assistant") replies++;
    }
    return undefined;
  }

  /** A router does not tell where the next request goes. Most often it is where the last one went. */
  #model(messages: readonly Message[]): Model {
    const { model: selected, modelRegistry } = this.context;
    const routed = selected?.api === VIRTUAL_API ? messages.findLast(({ model }) => model)?.model : undefined;
    const info = (routed && modelRegistry.find(routed.providerId, routed.modelId)) ?? selected;
    return info ? toModel(info, this.pi.getSettings()) : { providerId: "", modelId: "" };
  }
}
