/** Stored messages in the form that OpenCode 2 gives them in a request, so that one reader serves both. */
import type { Message, ModelName } from "../../kernel/index.ts";
import { isRecord } from "../../host-shared/json.ts";
import { toUsage } from "../neutral.ts";
import type { RequestPart, ToolResult } from "./api.ts";
import { toFileParts } from "./attachments.ts";
import { CHECKPOINT_TAG, readRequest, type Timing } from "./messages.ts";
import type { CallMetadata, ModelRef, StoredAssistant, StoredMessage } from "./stored.ts";

type StoredPart = StoredAssistant["content"][number];

/**
 * Undefined for a message of which the provider gets nothing. Ids, calls and results are exactly those of
 * a request. The sentences that OpenCode puts around a summary are left out.
 */
export function readStored(stored: StoredMessage): Message | undefined {
  const role = stored.type === "assistant" ? "assistant" : "user";
  const content = contentOf(stored);
  if (content.length === 0) return undefined;
  return readRequest({ messages: [{ id: stored.id, role, content }] }, () => timingOf(stored)).messages[0];
}

export function timingOf(stored: StoredMessage): Timing {
  const time = stored.time.created;
  if (stored.type !== "assistant") return { time };
  let timing: Timing = { time, model: toModelName(stored.model), usage: toUsage(stored.tokens) };
  for (const part of stored.content)
    if (part.type === "tool") timing = withInnerCalls(timing, part.id, part.state.metadata);
  return timing;
}

/** Code calls `jira.ticket`, which is `jira_ticket` everywhere else. */
export function withInnerCalls(timing: Timing, callId: string, metadata: CallMetadata | undefined): Timing {
  if (!Array.isArray(metadata?.toolCalls)) return timing;
  const calls = metadata.toolCalls.map(({ tool, input }) => ({
    tool: tool.replaceAll(".", "_"),
    input: isRecord(input) ? input : {},
  }));
  // Call ids can repeat, and then each call is protected for the tools of all.
  const all = [...(timing.innerCalls?.get(callId) ?? []), ...calls];
  return { ...timing, innerCalls: new Map(timing.innerCalls).set(callId, all) };
}

export function toModelName({ providerID, id }: ModelRef): ModelName {
  return { providerId: providerID, modelId: id };
}

export function isRunning(part: StoredPart): boolean {
  return part.type === "tool" && part.state.status !== "completed" && part.state.status !== "error";
}

function contentOf(stored: StoredMessage): RequestPart[] {
  switch (stored.type) {
    case "assistant":
      return stored.content.flatMap((part) => toRequestParts(part, stored));
    case "user":
      return [
        ...(stored.skills ?? []).map((skill) => text(skill.text)),
        text(stored.text),
        ...(stored.files ?? []).flatMap(toFileParts),
      ];
    case "synthetic":
    case "skill":
      return [text(stored.text)];
    case "shell":
      return [text(stored.command, stored.output?.output)];
    case "compaction":
      return stored.status === "completed"
        ? [text(CHECKPOINT_TAG, stored.summary, stored.metadata?.recent)]
        : [];
    default:
      return [];
  }
}

function toRequestParts(part: StoredPart, { error }: StoredAssistant): RequestPart[] {
  if (part.type === "text") return part.text ? [part] : [];
  if (part.type === "reasoning") return error === undefined && (part.text || part.native) ? [part] : [];
  if (part.type !== "tool") return [];
  const { id, name, executed, state } = part;
  const call = { type: "tool-call", id, name, input: state.input, providerExecuted: executed } as const;
  if (isRunning(part)) return [call];
  const content = state.content ?? [];
  const result: ToolResult =
    state.status === "error"
      ? { type: "error", value: { error: state.error, content } }
      : { type: "content", value: content };
  return [call, { type: "tool-result", id, result }];
}

function text(...pieces: (string | undefined)[]): RequestPart {
  return { type: "text", text: pieces.filter(Boolean).join("\n") };
}
