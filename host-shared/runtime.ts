import * as z from "zod";
import {
  type Config,
  ConfigSource,
  type ConfigSourceOptions,
  type Conversation,
  type Kernel,
  type Message,
  messageOf,
  type Outgoing,
  type PreparedRequest,
} from "../kernel/index.ts";
import type { Adapter, ToastVariant } from "./adapter.ts";
import { createAgentKernel } from "./agent-kernel.ts";
import { createCommand } from "./commands/dcp.ts";
import { readEdits } from "./facts/edits.ts";
import type {
  CommandDefinition,
  CommandReply,
  FeaturesContext,
  ToolCaller,
  ToolDefinition,
  ToolReply,
} from "./features.ts";
import { inTime } from "./host-calls.ts";
import { isRecord } from "./json.ts";
import { NoticeQueue } from "./notifications/notice-queue.ts";
import { Notifications } from "./notifications/notifications.ts";
import { PanelFeed } from "./panel-feed.ts";
import { pluginPrompt, SYSTEM_TEXT } from "./tools/prompt.ts";
import { describeCopiedMarker } from "./tools/replies.ts";
import { createTools } from "./tools/tools.ts";

export interface Project {
  readonly directory: string;
  readonly config: ConfigSource;
  readonly settings: Config;
}

/** Undefined when the user has switched the plugin off. */
export async function openProject(
  directory: string,
  options: ConfigSourceOptions,
): Promise<Project | undefined> {
  const config = new ConfigSource(options);
  const settings = (await config.current()).config;
  return settings.enabled ? { directory, config, settings } : undefined;
}

/** The plugin in one project, the same in every host. An adapter registers what it offers and calls the rest. */
export class Runtime {
  readonly tools: readonly ToolDefinition[];
  /** Constant. It goes with every request that has one of the tools. */
  readonly systemText = SYSTEM_TEXT;
  readonly command: CommandDefinition | undefined;
  readonly #notices: NoticeQueue;
  readonly #notifications: Notifications;
  readonly #panel: PanelFeed;
  #startedKernel: Kernel | undefined;
  #hasReportedLookup = false;

  constructor(
    private readonly project: Project,
    private readonly adapter: Adapter,
  ) {
    const context: FeaturesContext = {
      settings: project.settings,
      kernel: () => this.#kernel(),
      host: {
        loadConversation: (sessionId) => inTime(adapter.loadConversation(sessionId)),
        outputCap: () => inTime(adapter.outputCap()),
      },
    };
    this.#notices = new NoticeQueue((sessionId, text) => inTime(adapter.addToTranscript(sessionId, text)));
    this.#notifications = new Notifications(project.config, {
      toast: (message, variant) => this.#toast(message, variant),
      post: (sessionId, text) => void this.#post(sessionId, text),
    });
    this.#panel = new PanelFeed(
      context,
      (content) => ignoreFailure(adapter.showPanel(content)),
      adapter.hasStatusLine,
    );
    this.tools = createTools(context);
    this.command = project.settings.commands.enabled
      ? createCommand(context, (sessionId) => void this.#panel.refresh(sessionId))
      : undefined;
  }

  /** Whether a session of this kind gets our tools and system text. */
  serves(isSubAgent: boolean | undefined): boolean {
    return !isSubAgent || this.project.settings.experimental.allowSubAgents;
  }

  /** For an agent's request. Rejects only if the kernel cannot be built. */
  async prune(conversation: Conversation): Promise<PreparedRequest> {
    // While the host cannot say whose session this is, earlier decisions stand and none is added.
    if (conversation.isSubAgent === undefined) return this.repeatDecisions(conversation);
    const { sessionId } = conversation;
    const prepared = await this.#kernel().prepare(conversation);
    const { gauge } = prepared;
    if (gauge) void this.contain("update its display", () => this.#panel.show(sessionId, gauge), sessionId);
    return prepared;
  }

  /** For a request that is no step of the agent's, such as a compaction. */
  repeatDecisions(conversation: Conversation): Promise<Outgoing> {
    return this.#kernel().project(conversation);
  }

  /** For the messages that go to the host's summariser. */
  beforeCompaction(conversation: Conversation): Promise<Outgoing> {
    return this.#kernel().beforeCompaction(conversation);
  }

  /** What the kernel has of a session's latest messages, so that no adapter keeps their text. */
  latestMessages(sessionId: string): readonly Message[] | undefined {
    return this.#startedKernel?.latestMessages(sessionId);
  }

  /** A host keeps one tool of each name. The adapter must then treat ours as one that the agent lacks. */
  reportNameClash(tool: string): void {
    const effect = tool === "recall" ? ", and prunes only what is safe to fetch again" : "";
    this.report(
      `Another plugin also defines the tool "${tool}", and ${this.adapter.name} keeps only one of them. ` +
        `dcp-kernel does without its own${effect}.`,
    );
  }

  /** A rejection's message is for the model. */
  async runTool(tool: ToolDefinition, args: unknown, caller: ToolCaller): Promise<Required<ToolReply>> {
    const parsed = z.object(tool.args).safeParse(args);
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    const reply = await tool.execute(parsed.data, caller);
    const { text, attachments = [] }: ToolReply = typeof reply === "string" ? { text: reply } : reply;
    return { text, attachments };
  }

  /** To be asked before any tool runs. The reason to refuse the call, if there is one. Never rejects. */
  objectTo(sessionId: string, tool: string, input: unknown): Promise<string | undefined> {
    const check = async (): Promise<string | undefined> => {
      const edits = isRecord(input) ? readEdits(tool, input) : [];
      if (edits.length === 0) return undefined;
      const added = edits.flatMap((edit) => edit.added);
      const quoted = edits.flatMap((edit) => edit.quoted);
      const copied = await inTime(this.#kernel().guard.findCopied(sessionId, { added, quoted }));
      return copied && describeCopiedMarker(copied);
    };
    return this.contain("check an edit", check, sessionId);
  }

  /** Runs the command and shows its answer. Returns the prompt for the model, if any. Never rejects. */
  async runCommand(sessionId: string, args: string): Promise<string | undefined> {
    const { text, prompt } = await this.#replyTo(sessionId, args);
    if (!text) return prompt;
    if (this.#notices.isBusy(sessionId)) {
      this.#toast(text.includes("\n") ? "The answer follows when this turn ends." : text, "info");
    }
    await this.#post(sessionId, text);
    return prompt;
  }

  /** A panel has opened on the session. Never rejects. */
  watchPanel(sessionId: string): Promise<void> {
    return this.#panel.watch(sessionId);
  }

  /**
   * For a host that stores our notices as user messages, before it stores any. Rejects to turn back a
   * notice that would land in a new turn.
   */
  async admitMessage(sessionId: string, isNotice: boolean): Promise<void> {
    if (!isNotice) return this.#notices.giveWay(sessionId);
    if (this.#notices.isOvertaken(sessionId))
      throw new Error("dcp-kernel holds this notice for the turn's end");
  }

  /** A turn is running. */
  onBusy(sessionId: string): void {
    this.#notices.markBusy(sessionId);
  }

  /** The turn has ended, which a host may report several times. Never rejects. */
  async onIdle(sessionId: string): Promise<void> {
    if (!this.#notices.isBusy(sessionId)) return;
    void this.#panel.refresh(sessionId);
    await this.contain("finish a turn", () => this.#notifications.endTurn(sessionId), sessionId);
    await this.contain("show a notice", () => this.#notices.markIdle(sessionId), sessionId);
  }

  async onDeleted(sessionId: string): Promise<void> {
    this.#notices.forget(sessionId);
    await this.#kernel().forget(sessionId);
  }

  /** Runs work that must not fail the host. A failure is logged, told to the user once, and gives undefined. */
  async contain<T>(action: string, work: () => T | Promise<T>, sessionId?: string): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.report(`dcp-kernel could not ${action}: ${messageOf(error)}`, sessionId);
      return undefined;
    }
  }

  /** Logs a problem, and tells the user once. Never throws. */
  report(message: string, sessionId?: string): void {
    try {
      this.#kernel().reportProblem(message, sessionId);
    } catch {
      // Without a kernel there is no log either, and a toast is all that is left.
      this.#toast(message, "warning");
    }
  }

  /** One broken connection fails every `Lookup`, which is still only one piece of news. */
  reportLookup(error: unknown): void {
    if (this.#hasReportedLookup) return;
    this.#hasReportedLookup = true;
    this.report(`dcp-kernel prunes less until ${this.adapter.name}'s API answers again: ${messageOf(error)}`);
  }

  async dispose(): Promise<void> {
    await this.contain("shut down", () => this.#startedKernel?.dispose());
  }

  /** Built at its first use, which keeps it out of the host's start. */
  #kernel(): Kernel {
    const { directory, config, settings } = this.project;
    return (this.#startedKernel ??= createAgentKernel(
      { directory, config, prompt: pluginPrompt(settings) },
      {
        canFold: true,
        findCall: this.adapter.findCall?.bind(this.adapter),
        notify: (notice) => void this.#notifications.receive(notice),
      },
    ));
  }

  async #replyTo(sessionId: string, args: string): Promise<CommandReply> {
    try {
      return (await this.command?.run(sessionId, args)) ?? {};
    } catch (error) {
      return { text: messageOf(error) };
    }
  }

  #post(sessionId: string, text: string): Promise<void> {
    return this.contain("show a notice", () => this.#notices.post(sessionId, text), sessionId);
  }

  #toast(message: string, variant: ToastVariant): void {
    ignoreFailure(this.adapter.toast(message, variant));
  }
}

/** A failure to reach the user cannot be shown, as showing it would take the same way. */
function ignoreFailure(showing: Promise<void>): void {
  showing.catch(() => undefined);
}
