/** What tools, commands and notifications may ask of OpenCode, and offer to it, on either line. */
import type { z } from "zod";
import type {
  Config,
  ConfigSource,
  Conversation,
  GaugedRequest,
  Kernel,
  Notice,
  OutputCap,
} from "../kernel/index.ts";
import type { TerminalMessage } from "./panel/messages.ts";

export interface HostPort {
  /**
   * The stored history as the next request would hold it. Calls that are still running are left out.
   * Rejects when OpenCode fails or takes too long to answer.
   */
  loadConversation(sessionId: string): Promise<Conversation>;
  /** OpenCode cuts a tool's output at this size. */
  outputCap(): Promise<OutputCap>;
  /** Returns at once and never throws. */
  toast(message: string, variant: "info" | "warning"): void;
  /**
   * Adds text to the transcript once the session is idle. It starts no turn and enters no request.
   * Returns at once and never throws.
   */
  postNotice(sessionId: string, text: string): void;
  /** Reaches every attached terminal UI, if there is one. Returns at once and never throws. */
  sendToTerminal(message: TerminalMessage): void;
}

export interface FeaturesContext {
  readonly host: HostPort;
  readonly config: ConfigSource;
  /** The config as it was at start. OpenCode asks for tools and commands only once. */
  readonly settings: Config;
  /** The first call builds it, which should not happen during OpenCode's start. */
  readonly kernel: () => Kernel;
}

/** The adapters contain every throw from these, so none can fail a request. */
export interface Features {
  readonly tools: readonly ToolDefinition[];
  /** Constant. Every agent that is offered the tools gets it; nothing is added if it is empty. */
  readonly systemText: string;
  readonly command?: CommandDefinition | undefined;
  /** Runs before a tool that writes or edits files. Returns the reason to refuse it, if there is one. */
  guardEdit(change: FileChange): Promise<string | undefined>;
  /** Receives the kernel's notices. */
  notify(notice: Notice): void;
  /** A request of the session has been pruned and is about to go out. Not awaited. */
  onRequest(conversation: Conversation, prepared: GaugedRequest): void | Promise<void>;
  /** The session's turn has ended. */
  onIdle(sessionId: string): void | Promise<void>;
  onTerminalMessage(message: TerminalMessage): void | Promise<void>;
}

/** A tool as the model sees it. */
export interface ToolSignature<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly name: string;
  readonly description: string;
  readonly args: Shape;
}

export interface ToolDefinition<Shape extends z.ZodRawShape = z.ZodRawShape> extends ToolSignature<Shape> {
  /** Gets arguments that `args` has parsed. A rejection reaches the model as the tool's error. */
  execute(args: z.infer<z.ZodObject<Shape>>, caller: ToolCaller): Promise<string | ToolReply>;
}

export interface ToolReply {
  readonly text: string;
  /** As in `Call.attachments`. */
  readonly attachments?: readonly string[];
}

export interface ToolCaller {
  readonly sessionId: string;
  /** The assistant message that makes the call. */
  readonly messageId: string;
}

export interface CommandDefinition {
  /** Without the slash. */
  readonly name: string;
  readonly description: string;
  /** `args` is what the user typed after the name. A rejection's message is shown to the user. */
  run(sessionId: string, args: string): Promise<CommandReply>;
}

export interface CommandReply {
  /** Shown to the user alone. */
  readonly text?: string | undefined;
  /** Sent to the model as the user's message. */
  readonly prompt?: string | undefined;
}

/** A write, an edit or a patch that is about to run. */
export interface FileChange {
  readonly sessionId: string;
  /** The lines that the call would put into files. */
  readonly added: readonly string[];
  /** The existing lines that it replaces, or quotes as context. */
  readonly quoted: readonly string[];
}
