/** Names for parts of pi's API. Only types are imported: pi brings the code. */
import type {
  ContextEvent,
  EntryRenderer,
  ExtensionAPI,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";

export type Pi = ExtensionAPI;
export type Context = ExtensionContext;
export type ModelInfo = NonNullable<Context["model"]>;
export type Settings = ReturnType<Pi["getSettings"]>;
export type Component = ReturnType<EntryRenderer>;

export type PiMessage = ContextEvent["messages"][number];
export type Reply = Extract<PiMessage, { role: "assistant" }>;
export type Result = Extract<PiMessage, { role: "toolResult" }>;
/** What the provider gets as a message of the user's. */
export type Input = Exclude<PiMessage, { role: "system" | "assistant" | "toolResult" }>;
export type CallBlock = Extract<Reply["content"][number], { type: "toolCall" }>;
export type Content = Result["content"];
