/** Between pi's messages and the neutral model. */
import { append, keptArguments, NONE } from "../host-shared/messages.ts";
import type { Call, Message, Outgoing, Usage } from "../kernel/index.ts";
import type { CallBlock, Content, Input, PiMessage, Reply, Result } from "./api.ts";
import { readCall, rewriteResult } from "./results.ts";

export interface ReadRequest {
  readonly messages: readonly Message[];
  /** The sources, or a run of them, with the kernel's edits. None of pi's own objects changes. */
  write(outgoing: Outgoing, from?: number, to?: number): PiMessage[];
}

/** By the index of a source: the message that it is a part of, and the call that it answers. */
interface Places {
  readonly owners: (Message | undefined)[];
  readonly answered: (Call | undefined)[];
}

/** What is not read, such as a system message or an input that `isStored` denies, goes out as it is. */
export function readRequest(
  sources: readonly PiMessage[],
  isStored: (input: Input) => boolean = () => true,
): ReadRequest {
  const places: Places = {
    owners: new Array<undefined>(sources.length),
    answered: new Array<undefined>(sources.length),
  };
  const messages: Message[] = [];
  const nextId = idMaker();
  for (let at = 0; at < sources.length; at++) {
    const source = sources[at]!;
    if (isSentReply(source)) messages.push(readReply(sources, at, nextId(source), places));
    else if (isSentInput(source) && isStored(source))
      messages.push((places.owners[at] = readInput(source, nextId(source))));
  }
  return {
    messages,
    write: (outgoing, from = 0, to = sources.length) => write(sources, places, outgoing, from, to),
  };
}

/** pi keeps a reply that failed or was stopped, and never sends it. */
export function isSentReply(source: PiMessage): source is Reply {
  return source.role === "assistant" && source.stopReason !== "error" && source.stopReason !== "aborted";
}

export function isSentInput(source: PiMessage): source is Input {
  if (source.role === "bashExecution") return !source.excludeFromContext;
  return source.role !== "assistant" && source.role !== "toolResult" && source.role !== "system";
}

/**
 * Messages have no id, and other extensions may change the list, so that it no longer lines up with the
 * session's entries. Their time stays. Only inputs that were queued together share one.
 */
function idMaker(): (source: PiMessage) => string {
  const seen = new Map<number, number>();
  return ({ timestamp }) => {
    const earlier = seen.get(timestamp) ?? 0;
    seen.set(timestamp, earlier + 1);
    return earlier === 0 ? String(timestamp) : `${timestamp}+${earlier}`;
  };
}

function readInput(source: Input, id: string): Message {
  const content = contentOf(source);
  const isText = typeof content === "string";
  const isSummary = source.role === "compactionSummary";
  return {
    id,
    role: "user",
    time: source.timestamp,
    texts: isText ? [content] : content.filter((item) => item.type === "text").map(({ text }) => text),
    reasoning: NONE,
    attachments: isText ? 0 : content.filter(({ type }) => type === "image").length,
    calls: NONE,
    isSummary,
    isAutomatic: source.role !== "user" && !isSummary,
  };
}

/** Without the sentences that pi puts around it. */
function contentOf(source: Input): string | Content {
  if (source.role === "bashExecution") return `${source.command}\n${source.output}`;
  return "summary" in source ? source.summary : source.content;
}

function readReply(sources: readonly PiMessage[], at: number, id: string, places: Places): Message {
  const { content, timestamp: time, provider: providerId, model: modelId, usage } = sources[at] as Reply;
  let texts: string[] = NONE;
  let reasoning: string[] = NONE;
  let calls: Call[] = NONE;
  let end = at + 1;
  while (sources[end]?.role === "toolResult" || sources[end]?.role === "system") end++;
  for (const block of content) {
    if (block.type === "thinking") reasoning = append(reasoning, block.thinking);
    else if (block.type === "toolCall") calls = append(calls, takeResult(sources, at, end, block, places));
    else if (block.text) texts = append(texts, block.text);
  }
  const model = { providerId, modelId };
  const message: Message = {
    id,
    role: "assistant",
    time,
    texts,
    reasoning,
    attachments: 0,
    calls,
    model,
    usage: toUsage(usage),
  };
  for (let index = at; index < end; index++)
    if (sources[index]!.role !== "system") places.owners[index] = message;
  return message;
}

/** Call ids can repeat, even in one message, so each call takes the first result with its id that is left. */
function takeResult(
  sources: readonly PiMessage[],
  at: number,
  end: number,
  block: CallBlock,
  { answered }: Places,
): Call {
  for (let index = at + 1; index < end; index++) {
    const result = sources[index] as Result;
    if (result.toolCallId === block.id && !answered[index])
      return (answered[index] = readCall(block, result));
  }
  return readCall(block, undefined);
}

/** pi stores zeros where the provider has reported nothing. */
function toUsage({ input, cacheRead, cacheWrite, output }: Usage): Usage | undefined {
  return input + cacheRead + cacheWrite > 0 ? { input, cacheRead, cacheWrite, output } : undefined;
}

function write(
  sources: readonly PiMessage[],
  { owners, answered }: Places,
  outgoing: Outgoing,
  from: number,
  to: number,
): PiMessage[] {
  const sent: PiMessage[] = [];
  for (let at = from; at < to; at++) {
    const source = sources[at]!;
    const owner = owners[at];
    if (!owner) sent.push(source);
    else if (!outgoing.folded.has(owner)) sent.push(edited(source, owner, answered[at], outgoing));

    const note = owner && outgoing.notes.get(owner);
    if (note !== undefined && owners[endOfSystemMessages(sources, at + 1)] !== owner)
      sent.push({ role: "user", content: [{ type: "text", text: note }], timestamp: owner!.time });
  }
  return sent;
}

/** One may stand between a call and its result. */
function endOfSystemMessages(sources: readonly PiMessage[], at: number): number {
  return sources[at]?.role === "system" ? endOfSystemMessages(sources, at + 1) : at;
}

function edited(
  source: PiMessage,
  owner: Message,
  call: Call | undefined,
  { rewrites, withoutReasoning }: Outgoing,
): PiMessage {
  if (source.role === "toolResult") {
    const rewrite = call && rewrites.get(call);
    return rewrite ? rewriteResult(source, rewrite) : source;
  }
  if (source.role !== "assistant") return source;
  const losesReasoning = withoutReasoning.has(owner);
  if (!losesReasoning && !owner.calls.some((each) => rewrites.get(each)?.omitArguments.length)) return source;
  let position = 0;
  const content = source.content.flatMap((block): Reply["content"] => {
    if (block.type === "thinking" && losesReasoning) return [];
    const rewrite = block.type === "toolCall" && rewrites.get(owner.calls[position++]!);
    return [rewrite ? { ...block, arguments: keptArguments(block.arguments, rewrite) } : block];
  });
  return { ...source, content };
}
