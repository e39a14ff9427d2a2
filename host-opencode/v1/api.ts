/** The part of OpenCode 1's plugin API that we use, after `@opencode-ai/plugin` 1.19. */
import type { z } from "zod";
import { excerpt } from "../../kernel/index.ts";
import type { Cost } from "../neutral.ts";
import type { StoredMessage, UserInfo } from "./stored.ts";

export interface PluginInput {
  readonly client: Client;
  readonly directory: string;
}

/** The client does not reject on an HTTP error: it returns it. */
export type Reply<T> = Promise<{ readonly data?: T; readonly error?: unknown }>;

interface OfSession {
  readonly path: { readonly id: string };
}

export interface Client {
  readonly app: { agents(): Reply<Agent[]> };
  readonly config: { providers(): Reply<{ providers: { id: string; models: Record<string, ModelInfo> }[] }> };
  readonly session: {
    get(request: OfSession): Reply<SessionInfo>;
    /** Lists the sessions that are not idle. */
    status(): Reply<Record<string, { type: string }>>;
    messages(request: OfSession & { query: { limit: number | undefined } }): Reply<StoredMessage[]>;
    message(request: { path: { id: string; messageID: string } }): Reply<StoredMessage>;
    prompt(request: OfSession & { body: SilentPrompt }): Reply<unknown>;
    abort(request: OfSession): Reply<unknown>;
  };
  readonly tui: {
    showToast(request: { body: { message: string; variant: string } }): Reply<unknown>;
    publish(request: {
      body: { type: "tui.command.execute"; properties: { command: string } };
    }): Reply<unknown>;
  };
}

export interface SilentPrompt extends Pick<UserInfo, "agent" | "model"> {
  readonly noReply: true;
  readonly variant: string | undefined;
  readonly parts: readonly {
    type: "text";
    text: string;
    ignored: true;
    time: { start: number; end: number };
  }[];
}

export interface PermissionRule {
  readonly permission: string;
  readonly pattern: string;
  readonly action: string;
}

export interface Agent {
  readonly name: string;
  readonly prompt?: string;
  readonly permission?: readonly PermissionRule[];
}

export interface SessionInfo {
  readonly id: string;
  readonly parentID?: string;
  readonly agent?: string;
  readonly model?: { readonly providerID: string; readonly id: string; readonly variant?: string };
  readonly permission?: readonly PermissionRule[];
  /** Set between an undo and the next prompt. */
  readonly revert?: { readonly messageID: string };
}

export interface ModelInfo {
  readonly id: string;
  readonly providerID: string;
  /** Its `id` is the one that the provider is asked for. */
  readonly api?: { readonly id: string };
  readonly cost?: Cost & {
    readonly tiers?: readonly (Cost & { readonly tier: { readonly size: number } })[];
    readonly experimentalOver200K?: Cost;
  };
  readonly limit: { readonly context: number; readonly input?: number; readonly output: number };
}

export interface CompactionConfig {
  readonly auto?: boolean;
  readonly reserved?: number;
}

export interface HostConfig {
  compaction?: CompactionConfig;
  tool_output?: { max_lines?: number; max_bytes?: number };
  command?: Record<string, { template: string; description: string }>;
  experimental?: { primary_tools?: string[] };
}

export type HostEvent =
  | { type: "session.created" | "session.updated" | "session.deleted"; properties: { info: SessionInfo } }
  | { type: "session.status"; properties: { sessionID: string; status: { type: string } } }
  | { type: "tui.command.execute"; properties: { command: string } };

export interface HostTool {
  readonly description: string;
  readonly args: z.ZodRawShape;
  execute(
    args: unknown,
    context: { sessionID: string; messageID: string },
  ): Promise<{ output: string; attachments: { type: "file"; mime: string; url: string }[] }>;
}

type Hook<Input, Output = unknown> = (input: Input, output: Output) => Promise<void>;

export interface Hooks {
  tool?: Record<string, HostTool>;
  config?: (config: HostConfig) => Promise<void>;
  event?: (input: { event: HostEvent }) => Promise<void>;
  dispose?: () => Promise<void>;
  "chat.message"?: Hook<{ sessionID: string }, { parts: { ignored?: boolean }[] }>;
  "chat.params"?: Hook<{ sessionID: string; agent: string }>;
  "command.execute.before"?: Hook<
    { command: string; sessionID: string; arguments: string },
    { parts: unknown[] }
  >;
  "tool.definition"?: Hook<{ toolID: string }, { description: string }>;
  "tool.execute.before"?: Hook<{ tool: string; sessionID: string }, { args: unknown }>;
  "experimental.session.compacting"?: Hook<{ sessionID: string }>;
  "experimental.chat.messages.transform"?: Hook<unknown, { messages: StoredMessage[] }>;
  "experimental.chat.system.transform"?: Hook<{ sessionID?: string; model: ModelInfo }, { system: string[] }>;
}

/** The reply's data. Rejects if OpenCode answered with an error. */
export async function dataOf<T>(reply: Reply<T>): Promise<T | undefined> {
  const { data, error } = await reply;
  if (error) throw new Error(`OpenCode answered ${excerpt(JSON.stringify(error), 0, 200)}`);
  return data;
}

export async function requiredDataOf<T>(reply: Reply<T>): Promise<T> {
  const data = await dataOf(reply);
  if (data === undefined) throw new Error("OpenCode's answer was empty");
  return data;
}
