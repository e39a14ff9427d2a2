import { LRUCache } from "lru-cache";
import type { Conversation, Message, Model, ModelName, OutputCap } from "../../kernel/index.ts";
import { type FailureListener, inTime, Lookup, MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import { identifyAuthors, type LatestMessages, toOutputCap } from "../neutral.ts";
import type { Adapter, PanelContent, ToastVariant } from "../../host-shared/adapter.ts";
import type { Context, SessionInfo, TerminalChannel } from "./api.ts";
import { HistoryLoader } from "./history-loader.ts";
import { toModelName } from "./history.ts";
import { readHostSection } from "./host-config.ts";
import { toModel } from "./models.ts";
import type { ModelRef, StoredMessage } from "./stored.ts";
import { StrayTurns } from "./stray-turns.ts";
import { Timeline } from "./timeline.ts";

/** It keeps a session of its own, and forks it when the history was edited. */
const APPEND_ONLY_PROVIDER = "claude-agent";

interface ListedModel {
  readonly model: Model;
  readonly outputLimit?: number;
}

/** Everything that we ask of OpenCode 2's context, with the answers that can be kept. */
export class OpenCode2 implements Adapter {
  readonly name = "OpenCode";
  readonly timeline: Timeline;
  readonly histories: HistoryLoader;
  readonly strayTurns = new StrayTurns();
  terminal: TerminalChannel | undefined;
  readonly #sessions: Lookup<string, SessionInfo>;
  readonly #models: Lookup<ModelName, ListedModel>;
  readonly #warmings = new LRUCache<string, { model: ModelName; time: number }>({ max: MAX_SESSIONS });

  constructor(
    private readonly context: Context,
    onFailure: FailureListener,
    latestMessages: LatestMessages,
  ) {
    const loadStored = (sessionID: string): Promise<StoredMessage[]> =>
      context.session.context({ sessionID });
    this.timeline = new Timeline(loadStored, onFailure);
    this.histories = new HistoryLoader(loadStored, latestMessages);
    this.#sessions = new Lookup((sessionID) => context.session.get({ sessionID }), onFailure);
    this.#models = new Lookup((name) => this.#loadModel(name), onFailure);
  }

  learnSession(sessionId: string, { parentID }: SessionInfo): void {
    this.#sessions.set(sessionId, { parentID });
  }

  /** OpenCode 2 takes up a changed config without a restart. */
  forgetModels(): void {
    this.#models.clear();
  }

  /** The history has gone to the provider outside the chat, as it does for OpenCode's `warming`. */
  learnWarming(sessionId: string, model: ModelName): void {
    this.#warmings.set(sessionId, { model, time: Date.now() });
  }

  async outputLimitOf(name: ModelName): Promise<number | undefined> {
    return (await this.#models.get(name))?.outputLimit;
  }

  identifyAuthors(messages: readonly Message[]): Promise<void> {
    return identifyAuthors(messages, async (author) => (await this.#models.get(author))?.model);
  }

  /** Never rejects: what OpenCode cannot say stays undefined. */
  async describeSession(sessionId: string, model: ModelName): Promise<Omit<Conversation, "messages">> {
    const [session, known] = await Promise.all([this.#sessions.get(sessionId), this.#models.get(model)]);
    const warming = this.#warmings.get(sessionId);
    const isWarmed =
      warming?.model.providerId === model.providerId && warming.model.modelId === model.modelId;
    return {
      sessionId,
      model: { ...(known?.model ?? model), isAppendOnly: model.providerId === APPEND_ONLY_PROVIDER },
      isSubAgent: session && Boolean(session.parentID),
      warmedAt: isWarmed ? warming.time : undefined,
    };
  }

  async loadConversation(sessionID: string): Promise<Conversation> {
    const session = await this.context.session.get({ sessionID });
    this.learnSession(sessionID, session);
    const messages = await this.histories.load(sessionID, session);
    await this.identifyAuthors(messages);
    return { ...(await this.describeSession(sessionID, modelInUse(session.model, messages))), messages };
  }

  async interrupt(sessionID: string): Promise<void> {
    await inTime(this.context.session.interrupt({ sessionID }));
  }

  async outputCap(): Promise<OutputCap> {
    return toOutputCap(await readHostSection("tool_output", this.context.location.directory));
  }

  async toast(message: string, variant: ToastVariant): Promise<void> {
    await this.terminal?.events.emit("toTerminal", { type: "toast", message, variant });
  }

  async addToTranscript(sessionID: string, description: string): Promise<void> {
    // The transcript shows the description, and a request would get only the text.
    await this.context.session.synthetic({ sessionID, text: "", description, resume: false });
  }

  async showPanel(content: PanelContent): Promise<void> {
    await this.terminal?.events.emit("toTerminal", { type: "panel", ...content });
  }

  async #loadModel(name: ModelName): Promise<ListedModel> {
    const { model, location } = this.context;
    const [{ data }, compaction] = await Promise.all([
      model.list(),
      readHostSection("compaction", location.directory),
    ]);
    const info = data.find(({ providerID, id }) => providerID === name.providerId && id === name.modelId);
    return info ? { model: toModel(info, compaction), outputLimit: info.limit.output } : { model: name };
  }
}

/** A session that has always used the default model names none. */
function modelInUse(chosen: ModelRef | undefined, messages: readonly Message[]): ModelName {
  if (chosen) return toModelName(chosen);
  return messages.findLast(({ model }) => model)?.model ?? { providerId: "", modelId: "" };
}
