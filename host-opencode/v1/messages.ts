/** Between OpenCode 1's messages and the neutral model. It follows what OpenCode sends to a provider. */
import type { Call, Message, Outgoing, Rewrite } from "../../kernel/index.ts";
import type { HostCall } from "../../host-shared/facts/describe.ts";
import { textOf } from "../../host-shared/json.ts";
import { append, keptArguments, NONE } from "../../host-shared/messages.ts";
import { holdsReasoning, type ReadRequest, toUsage, withoutReasoningCopies } from "../neutral.ts";
import { readAttachment, rewriteAttachments } from "./attachments.ts";
import type { Part, StoredMessage, ToolPart, UserInfo } from "./stored.ts";

const CLEARED = "[Old tool result content cleared]";
const INTERRUPTED = "[Tool execution was interrupted]";

/** `apply` changes the messages in place: OpenCode makes them afresh for each request. */
export function readRequest(stored: StoredMessage[]): ReadRequest {
  const read = stored.map(readMessage);
  return {
    messages: read.filter((message) => message !== undefined),
    apply(outgoing) {
      const prompt = { ...stored.findLast(({ info }) => info.role === "user")?.info, role: "user" } as const;
      const sources = stored.splice(0);
      for (let at = 0; at < sources.length; at++) {
        const source = sources[at]!;
        const message = read[at];
        if (!message) stored.push(source);
        else if (!outgoing.folded.has(message)) stored.push(edited(source, message, outgoing));
        const note = message && outgoing.notes.get(message);
        if (note !== undefined) stored.push(toNote(source, note, prompt));
      }
    },
  };
}

/** With all that later plugins may expect of a user message. */
function toNote({ info }: StoredMessage, text: string, prompt: Pick<UserInfo, "role">): StoredMessage {
  const { sessionID, time } = info;
  const id = `${info.id}_dcp`;
  const part = { id: `prt_${id}`, messageID: id, sessionID, type: "text", text, synthetic: true } as const;
  return { info: { ...prompt, id, sessionID, time }, parts: [part] };
}

function edited(
  source: StoredMessage,
  message: Message,
  { rewrites, withoutReasoning }: Outgoing,
): StoredMessage {
  if (message.role === "user") {
    if (message.calls.length > 0) source.parts = rewriteAttachments(source.parts, message.calls, rewrites);
    return source;
  }
  if (withoutReasoning.has(message)) dropReasoning(source);
  let position = 0;
  for (const part of source.parts) {
    if (!isToolPart(part)) continue;
    const call = message.calls[position++];
    const rewrite = call && rewrites.get(call);
    if (rewrite) applyRewrite(part, call, rewrite);
  }
  return source;
}

function dropReasoning(source: StoredMessage): void {
  source.parts = source.parts.filter(({ type }) => type !== "reasoning");
  for (const part of source.parts)
    if ("metadata" in part && part.metadata) part.metadata = withoutReasoningCopies(part.metadata);
}

/** Undefined for a message of which the provider gets nothing, such as one of our notices. */
export function readMessage({ info, parts }: StoredMessage): Message | undefined {
  const assistant = info.role === "assistant" ? info : undefined;
  let texts: string[] = NONE;
  let reasoning: string[] = NONE;
  let calls: Call[] = NONE;
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at]!;
    const attachment = assistant ? undefined : readAttachment(parts, at);
    if (attachment) calls = append(calls, attachment);
    else if (part.type === "text" && part.text && (assistant || !part.ignored))
      texts = append(texts, part.text);
    else if (part.type === "reasoning") reasoning = append(reasoning, part.text ?? "");
    else if (part.type === "tool") calls = append(calls, readCall(part, assistant?.path?.cwd));
    else if (part.type === "compaction") texts = append(texts, "What did we do so far?");
    else if (part.type === "subtask") texts = append(texts, "The following tool was executed by the user");
  }

  if (texts.length + reasoning.length + calls.length === 0) return undefined;
  if (reasoning === NONE && parts.some((part) => "metadata" in part && holdsReasoning(part.metadata)))
    reasoning = [""];
  if (assistant?.error && !survivesError(assistant.error.name, parts)) return undefined;
  return {
    id: info.id,
    role: info.role,
    time: info.time.created,
    texts,
    reasoning,
    attachments: 0,
    calls,
    model: assistant && { providerId: assistant.providerID, modelId: assistant.modelID },
    usage: toUsage(assistant?.tokens),
    isSummary: assistant?.summary,
    isAutomatic: assistant ? undefined : !parts.some(isFromUser),
  };
}

/** The message as it was before OpenCode's own pruning hid any of its results. */
export function uncleared({ info, parts }: StoredMessage): StoredMessage {
  const unclear = (part: Part): Part =>
    isToolPart(part) ? { ...part, state: { ...part.state, time: {} } } : part;
  return { info, parts: parts.map(unclear) };
}

export function isRunning(part: Part): boolean {
  return isToolPart(part) && part.state.status !== "completed" && part.state.status !== "error";
}

/** Any other part makes OpenCode send an aborted answer, even one that the provider never gets. */
function survivesError(name: string, parts: readonly { readonly type: string }[]): boolean {
  return (
    name === "MessageAbortedError" && parts.some(({ type }) => type !== "step-start" && type !== "reasoning")
  );
}

function isFromUser(part: Part): boolean {
  return part.type === "file" || (part.type === "text" && !part.synthetic);
}

function isToolPart(part: Part): part is ToolPart {
  return part.type === "tool";
}

function readCall(part: ToolPart, directory: string | undefined): HostCall {
  const { status, input = {}, metadata, attachments, time } = part.state;
  const isCleared = status === "completed" && Boolean(time?.compacted);
  return {
    providerId: part.callID,
    tool: part.tool,
    input,
    result: isCleared ? CLEARED : resultOf(part),
    status: status === "completed" ? "completed" : "error",
    exitCode: exitCodeOf(metadata?.exit),
    attachments:
      attachments && status === "completed" && !isCleared ? attachments.map(({ url }) => url) : NONE,
    isFixed: isCleared || isRunning(part) || Boolean(part.metadata?.providerExecuted),
    directory,
  };
}

function resultOf(part: ToolPart): string {
  const { status, output, error, metadata } = part.state;
  if (status === "completed") return textOf(output);
  if (status !== "error") return INTERRUPTED;
  return textOf(sendsPartialOutput(part) ? metadata?.output : error);
}

/** A command that was killed, or ran out of time, has `null` here, and has failed all the same. */
function exitCodeOf(exit: unknown): number | undefined {
  if (exit === null) return 1;
  return typeof exit === "number" ? exit : undefined;
}

function sendsPartialOutput({ state: { metadata } }: ToolPart): boolean {
  return metadata?.interrupted === true && typeof metadata.output === "string";
}

function applyRewrite(part: ToolPart, call: Call, rewrite: Rewrite): void {
  const { state } = part;
  if (rewrite.omitArguments.length > 0) state.input = keptArguments(call.input, rewrite);
  if (state.status === "completed") state.output = rewrite.result;
  else if (sendsPartialOutput(part)) state.metadata = { ...state.metadata, output: rewrite.result };
  else state.error = rewrite.result;
  if (rewrite.dropAttachments && state.attachments) state.attachments = [];
}
