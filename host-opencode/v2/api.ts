/** The part of OpenCode 2's plugin API that we use, after `@opencode/plugin` 2. */
import type { Cost, ProviderMetadata } from "../neutral.ts";
import type { Tokens } from "../schema-parts.ts";
import type { TERMINAL_RPC, ToServer, ToTerminal } from "../terminal-channel.ts";
import type { CallMetadata, ModelRef, StoredFile, StoredMessage, ToolContent } from "./stored.ts";

interface OfSession {
  readonly sessionID: string;
}

type Transform<Item> = (
  edit: (list: { add(item: Item): void; get?(name: string): Item | undefined }) => void,
) => Promise<unknown>;

export interface Context {
  readonly app: { readonly version: string };
  readonly location: { readonly directory: string };
  readonly options: unknown;
  readonly model: { list(): Promise<{ data: ModelInfo[] }> };
  readonly event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<HostEvent> };
  readonly session: {
    hook(name: RequestKind, edit: (request: HostRequest) => Promise<void>): Promise<unknown>;
    get(request: OfSession): Promise<SessionInfo>;
    /** The stored messages from the last compaction on. */
    context(request: OfSession): Promise<StoredMessage[]>;
    prompt(request: OfSession & { text: string }): Promise<unknown>;
    interrupt(request: OfSession): Promise<unknown>;
    synthetic(request: OfSession & { text: string; description: string; resume: false }): Promise<unknown>;
  };
  readonly tool: {
    readonly transform: Transform<HostTool>;
    hook(
      name: "execute.before",
      check: (call: OfSession & { tool: string; input: unknown }) => Promise<void>,
    ): Promise<unknown>;
    hook(name: "execute.after", follow: (call: FinishedCall) => Promise<void>): Promise<unknown>;
  };
  readonly command: { readonly transform: Transform<HostCommand> };
  readonly rpc: {
    register(
      definition: typeof TERMINAL_RPC,
      handlers: { toServer(message: ToServer): Promise<object> },
    ): Promise<TerminalChannel>;
  };
}

export interface FinishedCall extends OfSession {
  readonly messageID: string;
  readonly id: string;
  readonly result?: { readonly metadata?: CallMetadata };
}

export interface TerminalChannel {
  readonly events: { emit(name: "toTerminal", message: ToTerminal): Promise<void> };
}

/** `context` is a step of the agent. The other two send the same history for another purpose. */
export type RequestKind = "context" | "compaction" | "generate";

export interface HostRequest extends OfSession {
  readonly model: ModelRef;
  readonly system: { type: "text"; text: string }[];
  readonly tools: Record<string, { readonly description?: string }>;
  readonly options?: { maxTokens?: number };
  messages: RequestMessage[];
}

export interface RequestMessage {
  /** Tool messages have none, nor do reminders that OpenCode or a plugin adds to one request. */
  readonly id?: string | undefined;
  readonly role: "user" | "assistant" | "tool" | "system";
  readonly content: readonly RequestPart[];
  readonly providerMetadata?: ProviderMetadata | undefined;
}

export type RequestPart = (TextPart | MediaPart | CallPart | ResultPart) &
  Pick<RequestMessage, "providerMetadata">;

interface TextPart {
  readonly type: "text" | "reasoning";
  readonly text: string;
  readonly metadata?: { readonly attachment?: Pick<StoredFile, "source" | "name"> };
}

interface MediaPart {
  readonly type: "media";
  readonly media?: { readonly source: { readonly data?: unknown; readonly mediaType?: string } };
  readonly filename?: string | undefined;
}

export interface CallPart {
  readonly type: "tool-call";
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
  readonly providerExecuted?: boolean | undefined;
}

export interface ResultPart {
  readonly type: "tool-result";
  readonly id: string;
  readonly result: ToolResult;
}

export type ToolResult =
  | { readonly type: "text"; readonly value: string }
  | { readonly type: "content"; readonly value: readonly ToolContent[] }
  | { readonly type: "error" | "json"; readonly value: unknown };

export interface SessionInfo {
  readonly parentID?: string;
  readonly model?: ModelRef;
  /** Set between an undo and the next prompt. */
  readonly revert?: { readonly messageID: string };
  /** When a turn last began, and when one last ended. */
  readonly time?: { readonly busy?: number; readonly idle?: number };
}

export interface ModelInfo extends ModelRef {
  /** The id that the provider is asked for. */
  readonly modelID?: string;
  readonly settings?: { readonly cache?: { readonly ttl?: string } };
  readonly cost: readonly (Cost & { readonly tier?: { readonly size: number } })[];
  readonly limit: { readonly context: number; readonly input?: number; readonly output: number };
}

interface OfStep extends OfSession {
  readonly assistantMessageID: string;
}

/** Those that we read. Many others arrive. */
export type HostEvent =
  | { type: "config.updated" | "model.updated"; data?: undefined }
  | { type: "session.created"; data: OfSession & SessionInfo }
  | {
      type: "session.inbox.enqueued";
      data: OfSession & { item: { type: string; payload: { text?: string } } };
    }
  | { type: "session.step.started"; created: number; data: OfStep & { model: ModelRef; started?: number } }
  | { type: "session.step.ended" | "session.step.failed"; data: OfStep & { tokens?: Tokens } }
  | {
      type: "session.text.ended" | "session.reasoning.ended";
      data: OfStep & { text: string; native?: unknown };
    }
  | {
      type:
        | "session.deleted"
        | "session.revert.cleared"
        | `session.execution.${"succeeded" | "failed" | "interrupted"}`;
      data: OfSession;
    };

export interface HostTool {
  readonly name: string;
  readonly description: string;
  /** A Standard Schema. */
  readonly input: object;
  readonly options: { readonly codemode: false };
  execute(
    input: unknown,
    context: OfSession & { messageID: string },
  ): Promise<{ content: (ToolContent & { mime?: string })[] }>;
}

interface HostCommand {
  readonly name: string;
  readonly description: string;
  execute(invocation: OfSession & { prompt: { text: string } }): Promise<void>;
}
