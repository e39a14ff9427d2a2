/** The tools and the command, in terms that any host can register. */
import type { z } from "zod";
import type { Config, Kernel } from "../kernel/index.ts";
import type { Adapter } from "./adapter.ts";

export interface FeaturesContext {
  /** Its calls reject when the host takes too long. */
  readonly host: Pick<Adapter, "loadConversation" | "outputCap">;
  /** The config as it was at start. A host asks for tools and commands only once. */
  readonly settings: Config;
  /** The first call builds it, which should not happen during the host's start. */
  readonly kernel: () => Kernel;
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
