/** Between the messages of an OpenCode 2 request and the neutral model. */
import type { Call, Message, Outgoing } from "../../kernel/index.ts";
import { isRecord } from "../json.ts";
import { keptArguments, type ReadRequest } from "../neutral.ts";
import type { CallPart, RequestMessage, RequestPart, ResultPart } from "./api.ts";
import { readResult, rewriteResult } from "./results.ts";

/** What a request does not say about a message. */
export type Timing = Pick<Message, "time" | "model" | "usage">;

export const CHECKPOINT_TAG = "<conversation-checkpoint>";

interface Exchange {
  readonly call: Call;
  readonly callPart: CallPart;
  readonly resultPart: ResultPart | undefined;
}

interface ReadMessage {
  readonly source: RequestMessage;
  readonly message: Message;
  readonly exchanges: readonly Exchange[];
}

/** `apply` assigns a new list to `request.messages`, and changes none of the host's own objects. */
export function readRequest(
  request: { messages: RequestMessage[] },
  timingOf: (messageId: string) => Timing,
): ReadRequest {
  const sources = request.messages;
  const read = sources.flatMap(
    (source, index) => readMessage(source, resultsFrom(sources, index), timingOf) ?? [],
  );
  return {
    messages: read.map(({ message }) => message),
    apply(outgoing) {
      request.messages = rewriteMessages(sources, read, outgoing);
    },
  };
}

/** A notice is stored as a message without text, which not every provider protocol leaves out. */
export function isNotice({ role, content }: RequestMessage): boolean {
  return role === "user" && content.every((part) => part.type === "text" && part.text === "");
}

/** A folder's AGENTS.md arrives as a user message in mid-turn, and must not pass for the start of a new one. */
function isInstructions({ role, content: [part] }: RequestMessage): boolean {
  return role === "user" && part?.type === "text" && part.text.startsWith("Instructions from: ");
}

/** Call ids can repeat, even in one message, so each id has a queue of the results up to the next answer. */
function resultsFrom(sources: readonly RequestMessage[], index: number): Map<string, ResultPart[]> {
  const results = new Map<string, ResultPart[]>();
  if (sources[index]?.role !== "assistant") return results;
  let at = index;
  do {
    for (const part of sources[at]?.content ?? []) {
      if (part.type === "tool-result") results.set(part.id, [...(results.get(part.id) ?? []), part]);
    }
  } while (++at < sources.length && sources[at]?.role !== "assistant");
  return results;
}

function readMessage(
  source: RequestMessage,
  results: ReadonlyMap<string, ResultPart[]>,
  timingOf: (messageId: string) => Timing,
): ReadMessage | undefined {
  const { id, role } = source;
  if (id === undefined || (role !== "user" && role !== "assistant") || isNotice(source)) return undefined;
  if (isInstructions(source)) return undefined;
  const texts: string[] = [];
  const reasoning: string[] = [];
  const exchanges: Exchange[] = [];
  let attachments = 0;
  for (const part of source.content) {
    if (part.type === "text" && part.text) texts.push(part.text);
    else if (part.type === "reasoning") reasoning.push(part.text);
    else if (part.type === "media") attachments++;
    else if (part.type === "tool-call") exchanges.push(readExchange(part, results.get(part.id)?.shift()));
  }
  const calls = exchanges.map(({ call }) => call);
  const isSummary = role === "user" && texts[0]?.startsWith(CHECKPOINT_TAG);
  const { time, model, usage } = timingOf(id);
  return {
    source,
    exchanges,
    message: { id, role, time, texts, reasoning, attachments, calls, model, usage, isSummary },
  };
}

function readExchange(callPart: CallPart, resultPart: ResultPart | undefined): Exchange {
  const { id, name, input, providerExecuted } = callPart;
  const { result, status, exitCode, attachments, isFixed } = readResult(name, resultPart?.result);
  const call = {
    providerId: id,
    tool: name,
    input: isRecord(input) ? input : {},
    result,
    status,
    exitCode,
    attachments,
    isFixed: Boolean(isFixed || providerExecuted),
  };
  return { call, callPart, resultPart };
}

function rewriteMessages(
  sources: readonly RequestMessage[],
  read: readonly ReadMessage[],
  { rewrites, withoutReasoning }: Outgoing,
): RequestMessage[] {
  const replacements = new Map<RequestPart, RequestPart[]>();
  for (const { source, message, exchanges } of read) {
    if (withoutReasoning.has(message)) {
      for (const part of source.content) if (part.type === "reasoning") replacements.set(part, []);
    }
    for (const { call, callPart, resultPart } of exchanges) {
      const rewrite = rewrites.get(call);
      if (!rewrite || !resultPart) continue;
      replacements.set(resultPart, [
        { ...resultPart, result: rewriteResult(resultPart.result, call, rewrite) },
      ]);
      if (rewrite.omitArguments.length === 0) continue;
      replacements.set(callPart, [{ ...callPart, input: keptArguments(call.input, rewrite) }]);
    }
  }
  return sources.flatMap((source) => {
    if (!source.content.some((part) => replacements.has(part))) return source;
    const content = source.content.flatMap((part) => replacements.get(part) ?? part);
    return content.length > 0 ? { ...source, content } : [];
  });
}
