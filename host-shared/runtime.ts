import * as z from "zod";
import {
  type Config,
  ConfigSource,
  type Conversation,
  type Host,
  type Kernel,
  messageOf,
  type Outgoing,
} from "../kernel/index.ts";
import { readEdits } from "./facts/edits.ts";
import { createFeatures } from "./features.ts";
import { type FailureListener, inTime } from "./host-calls.ts";
import { isRecord } from "./json.ts";
import { NoticeQueue } from "./notifications/notice-queue.ts";
import { createAgentKernel } from "./agent-kernel.ts";
import type { CommandReply, Features, HostPort, ToolCaller, ToolDefinition, ToolReply } from "./port.ts";
import type { TerminalMessage } from "./panel/messages.ts";
import { pluginPrompt } from "./tools/prompt.ts";

/** What differs between the OpenCode lines. Any of it may reject. */
export interface Line {
  readonly loadConversation: HostPort["loadConversation"];
  readonly outputCap: HostPort["outputCap"];
  readonly findCall?: Host["findCall"];
  toast(message: string, variant: "info" | "warning"): Promise<void>;
  /** Only called while the session is idle. */
  addToTranscript(sessionId: string, text: string): Promise<void>;
  sendToTerminal(message: TerminalMessage): Promise<void>;
}

export interface Project {
  readonly directory: string;
  readonly config: ConfigSource;
  readonly settings: Config;
}

/** Undefined when the user has switched the plugin off. */
export async function openProject(directory: string, pluginOptions: unknown): Promise<Project | undefined> {
  const config = new ConfigSource({ directory, pluginOptions });
  const settings = (await config.current()).config;
  return settings.enabled ? { directory, config, settings } : undefined;
}

/** The plugin in one project: the kernel, the features, and all that both adapters do alike. */
export class Runtime<L extends Line = Line> {
  readonly line: L;
  readonly features: Features;
  readonly #notices: NoticeQueue;
  #startedKernel: Kernel | undefined;
  #hasReportedLookup = false;

  constructor(
    private readonly project: Project,
    createLine: (onLookupFailure: FailureListener) => L,
  ) {
    this.line = createLine((error) => this.#reportLookup(error));
    this.#notices = new NoticeQueue((sessionId, text) => inTime(this.line.addToTranscript(sessionId, text)));
    this.features = createFeatures({ ...project, host: this.#port(), kernel: () => this.#kernel() });
  }

  /** Whether a session of this kind gets our tools and system text. */
  serves(isSubAgent: boolean | undefined): boolean {
    return !isSubAgent || this.project.settings.experimental.allowSubAgents;
  }

  /** For an agent's request. Rejects only if the kernel cannot be built. */
  async prune(conversation: Conversation): Promise<Outgoing> {
    // While OpenCode cannot say whose session this is, earlier decisions stand and none is added.
    if (conversation.isSubAgent === undefined) return this.repeatDecisions(conversation);
    const { sessionId } = conversation;
    const prepared = await this.#kernel().prepare(conversation);
    void this.contain("update its display", () => this.features.onRequest(conversation, prepared), sessionId);
    return prepared;
  }

  /** For a request that is no step of the agent's, such as a compaction. */
  repeatDecisions(conversation: Conversation): Promise<Outgoing> {
    return this.#kernel().project(conversation);
  }

  async runTool(tool: ToolDefinition, args: unknown, caller: ToolCaller): Promise<Required<ToolReply>> {
    const parsed = z.object(tool.args).safeParse(args);
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    const reply = await tool.execute(parsed.data, caller);
    const { text, attachments = [] }: ToolReply = typeof reply === "string" ? { text: reply } : reply;
    return { text, attachments };
  }

  /** The reason to refuse a call, if it is an edit and there is one. Never rejects. */
  async objectTo(sessionId: string, tool: string, input: unknown): Promise<string | undefined> {
    const check = async (): Promise<string | undefined> => {
      const edits = isRecord(input) ? readEdits(tool, input) : [];
      if (edits.length === 0) return undefined;
      const added = edits.flatMap((edit) => edit.added);
      const quoted = edits.flatMap((edit) => edit.quoted);
      return inTime(this.features.guardEdit({ sessionId, added, quoted }));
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
    await this.#postNotice(sessionId, text);
    return prompt;
  }

  /** OpenCode is about to store a user message. Rejects to turn back a notice that would land in a new turn. */
  async admitMessage(sessionId: string, isNotice: boolean): Promise<void> {
    if (!isNotice) return this.#notices.giveWay(sessionId);
    if (this.#notices.isOvertaken(sessionId))
      throw new Error("dcp-kernel holds this notice for the turn's end");
  }

  onBusy(sessionId: string): void {
    this.#notices.markBusy(sessionId);
  }

  /** Never rejects. OpenCode may report one end of a turn several times. */
  async onIdle(sessionId: string): Promise<void> {
    if (!this.#notices.isBusy(sessionId)) return;
    await this.contain("finish a turn", () => this.features.onIdle(sessionId), sessionId);
    await this.contain("show a notice", () => this.#notices.markIdle(sessionId), sessionId);
  }

  async onDeleted(sessionId: string): Promise<void> {
    this.#notices.forget(sessionId);
    await this.#kernel().forget(sessionId);
  }

  /** Runs work that must not fail OpenCode. A failure is logged, told to the user once, and gives undefined. */
  async contain<T>(action: string, work: () => T | Promise<T>, sessionId?: string): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.report(`dcp-kernel could not ${action}: ${messageOf(error)}`, sessionId);
      return undefined;
    }
  }

  /** Never throws. */
  report(message: string, sessionId?: string): void {
    try {
      this.#kernel().reportProblem(message, sessionId);
    } catch {
      // Without a kernel there is no log either, and a toast is all that is left.
      this.#toast(message, "warning");
    }
  }

  async dispose(): Promise<void> {
    await this.contain("shut down", () => this.#startedKernel?.dispose());
  }

  /** Built at its first use, which keeps it out of OpenCode's start. */
  #kernel(): Kernel {
    const { directory, config, settings } = this.project;
    return (this.#startedKernel ??= createAgentKernel(
      { directory, config, prompt: pluginPrompt(settings) },
      { findCall: this.line.findCall?.bind(this.line), notify: (notice) => this.features.notify(notice) },
    ));
  }

  #port(): HostPort {
    return {
      loadConversation: (sessionId) => inTime(this.line.loadConversation(sessionId)),
      outputCap: () => this.line.outputCap(),
      toast: (message, variant) => this.#toast(message, variant),
      postNotice: (sessionId, text) => void this.#postNotice(sessionId, text),
      sendToTerminal: (message) => this.#reachTerminal(() => this.line.sendToTerminal(message)),
    };
  }

  async #replyTo(sessionId: string, args: string): Promise<CommandReply> {
    try {
      return (await this.features.command?.run(sessionId, args)) ?? {};
    } catch (error) {
      return { text: messageOf(error) };
    }
  }

  #postNotice(sessionId: string, text: string): Promise<void> {
    return this.contain("show a notice", () => this.#notices.post(sessionId, text), sessionId);
  }

  #toast(message: string, variant: "info" | "warning"): void {
    this.#reachTerminal(() => this.line.toast(message, variant));
  }

  /** A failure here cannot be shown, as showing it would take the same road. */
  #reachTerminal(send: () => Promise<void>): void {
    send().catch(() => undefined);
  }

  /** One broken connection fails every lookup, which is still only one piece of news. */
  #reportLookup(error: unknown): void {
    if (this.#hasReportedLookup) return;
    this.#hasReportedLookup = true;
    this.report(`dcp-kernel prunes less until OpenCode's API answers again: ${messageOf(error)}`);
  }
}
