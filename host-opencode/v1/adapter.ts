import type { Call, Conversation, Message, Model, ModelName, OutputCap } from "../../kernel/index.ts";
import { type FailureListener, inTime, Lookup } from "../../host-shared/host-calls.ts";
import { runningLine } from "../config-files.ts";
import { identifyAuthors, type LatestMessages, toOutputCap, toToolAccess } from "../neutral.ts";
import type { Adapter, PanelContent, ToastVariant } from "../../host-shared/adapter.ts";
import { encodeCommand } from "../terminal-channel.ts";
import {
  type Agent,
  type Client,
  dataOf,
  type HostConfig,
  type ModelInfo,
  requiredDataOf,
  type SessionInfo,
  type SilentPrompt,
} from "./api.ts";
import { HistoryLoader } from "./history-loader.ts";
import { readMessage, uncleared } from "./messages.ts";
import { toModel } from "./models.ts";
import { hidesTool } from "./permissions.ts";
import type { UserInfo } from "./stored.ts";

interface Plugin {
  readonly onFailure: FailureListener;
  readonly latestMessages: LatestMessages;
  readonly toolNames: () => readonly string[];
}

/** Everything that we ask of OpenCode 1's client, with the answers that can be kept. */
export class OpenCode1 implements Adapter {
  readonly name = runningLine() === "kilo" ? "Kilo" : "OpenCode";
  readonly histories: HistoryLoader;
  #config: HostConfig = {};
  readonly #sessions: Lookup<string, SessionInfo>;
  readonly #models: Lookup<ModelName, Model>;
  readonly #agents: Lookup<"all", Agent[]>;

  constructor(
    private readonly client: Client,
    private readonly plugin: Plugin,
  ) {
    const { onFailure, latestMessages } = plugin;
    this.histories = new HistoryLoader(client, latestMessages);
    this.#sessions = new Lookup((id) => this.#loadSession(id), onFailure);
    this.#models = new Lookup((name) => this.#loadModel(name), onFailure);
    this.#agents = new Lookup(async () => (await dataOf(client.app.agents())) ?? [], onFailure);
  }

  learnConfig({ compaction, tool_output }: HostConfig): void {
    this.#config = { compaction, tool_output };
  }

  learnSession({ id, parentID, permission }: SessionInfo): void {
    this.#sessions.set(id, { id, parentID, permission });
  }

  learnModel(info: ModelInfo): void {
    this.#models.set(
      { providerId: info.providerID, modelId: info.id },
      toModel(info, this.#config.compaction),
    );
  }

  async agents(): Promise<readonly Agent[]> {
    return (await this.#agents.get("all")) ?? [];
  }

  /** Never rejects: what OpenCode cannot say stays undefined. */
  async toConversation(
    sessionId: string,
    prompt: UserInfo | undefined,
    messages: readonly Message[],
  ): Promise<Conversation> {
    const name = { providerId: prompt?.model?.providerID ?? "", modelId: prompt?.model?.modelID ?? "" };
    const [session, model] = await Promise.all([
      this.#sessions.get(sessionId),
      this.#models.get(name),
      this.agents(),
    ]);
    await identifyAuthors(messages, (author) => this.#models.get(author));
    return {
      sessionId,
      model: model ?? name,
      messages,
      isSubAgent: session && Boolean(session.parentID),
      ...toToolAccess(await this.usableTools(sessionId, prompt)),
    };
  }

  /** Those of our tools that the agent that answers `prompt` can call. */
  async usableTools(sessionId: string, prompt: UserInfo | undefined): Promise<string[]> {
    const [agents, session] = await Promise.all([this.agents(), this.#sessions.get(sessionId)]);
    const agent = agents.find(({ name }) => name === prompt?.agent);
    const rules = [...(agent?.permission ?? []), ...(session?.permission ?? [])];
    return this.plugin
      .toolNames()
      .filter((tool) => prompt?.tools?.[tool] !== false && !hidesTool(rules, tool));
  }

  async loadConversation(sessionId: string): Promise<Conversation> {
    const session = await this.#loadSession(sessionId);
    this.learnSession(session);
    const { prompt, messages } = await this.histories.load(session);
    return this.toConversation(sessionId, prompt, messages);
  }

  async findCall(id: string, messageID: string, position: number): Promise<Call | undefined> {
    const { data } = await inTime(this.client.session.message({ path: { id, messageID } }));
    return data && readMessage(uncleared(data))?.calls[position];
  }

  outputCap(): Promise<OutputCap> {
    return Promise.resolve(toOutputCap(this.#config.tool_output));
  }

  async toast(message: string, variant: ToastVariant): Promise<void> {
    await this.client.tui.showToast({ body: { message, variant } });
  }

  async addToTranscript(id: string, text: string): Promise<void> {
    const { revert, agent, model } = await this.#loadSession(id);
    // Any new message would make an undo final, and the user could no longer redo.
    if (revert) return this.toast(text, "info");
    // A message that names no agent and model would switch the session to the default ones.
    const body: SilentPrompt = {
      noReply: true,
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
      // `opencode run` prints only a text that has ended.
      parts: [{ type: "text", text, ignored: true, time: { start: Date.now(), end: Date.now() } }],
    };
    await dataOf(this.client.session.prompt({ path: { id }, body }));
  }

  async showPanel(content: PanelContent): Promise<void> {
    const properties = { command: encodeCommand("toTerminal", { type: "panel", ...content }) };
    await this.client.tui.publish({ body: { type: "tui.command.execute", properties } });
  }

  #loadSession(id: string): Promise<SessionInfo> {
    return requiredDataOf(this.client.session.get({ path: { id } }));
  }

  /** The request's own model entry reaches us only after the messages hook. */
  async #loadModel({ providerId, modelId }: ModelName): Promise<Model> {
    const { providers } = await requiredDataOf(this.client.config.providers());
    const info = providers.find(({ id }) => id === providerId)?.models[modelId];
    return info ? toModel(info, this.#config.compaction) : { providerId, modelId };
  }
}
