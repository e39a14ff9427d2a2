/** Between the messages of an OpenCode 2 request and the neutral model. */
import { timeSlice, type Call, type Message, type Outgoing } from "../../kernel/index.ts";
import { isRecord } from "../../host-shared/json.ts";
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
export async function readRequest(
  request: { messages: RequestMessage[] },
  timingOf: (messageId: string) => Timing,
): Promise<ReadRequest> {
  const sources = request.messages;
  const read = await timeSlice.collect(sources, (_, index) => readMessage(sources, index, timingOf));
  return {
    messages: read.map(({ message }) => message),
    async apply(outgoing) {
      request.messages = await rewriteMessages(sources, read, outgoing);
    },
  };
}

/** A notice is stored as a message without text, which not every provider protocol leaves out. */
export function isNotice({ role, content }: RequestMessage): boolean {
  return role === "user" && content.every((part) => part.type === "text" && part.text === "");
}

export function isCheckpoint(message: RequestMessage): boolean {
  return isUserTextStarting(message, CHECKPOINT_TAG);
}

/** A folder's AGENTS.md arrives as a user message in mid-turn, and must not pass for the start of a new one. */
function isInstructions(message: RequestMessage): boolean {
  return isUserTextStarting(message, "Instructions from: ");
}

function isUserTextStarting({ role, content: [part] }: RequestMessage, opening: string): boolean {
  return role === "user" && part?.type === "text" && part.text.startsWith(opening);
}

/** The results in an answer and in the messages up to the next one. */
function resultsFrom(sources: readonly RequestMessage[], index: number): ResultPart[] {
  const results: ResultPart[] = [];
  let at = index;
  do {
    for (const part of sources[at]!.content) if (part.type === "tool-result") results.push(part);
  } while (++at < sources.length && sources[at]?.role !== "assistant");
  return results;
}

/** Call ids can repeat, even in one message, so each call takes the first result with its id that is left. */
function takeResult(results: ResultPart[], { id }: CallPart): ResultPart | undefined {
  const at = results.findIndex((result) => result.id === id);
  return at < 0 ? undefined : results.splice(at, 1)[0];
}

/** Undefined for a message that is neither the user's nor an answer. */
export function readMessage(
  sources: readonly RequestMessage[],
  index: number,
  timingOf: (messageId: string) => Timing,
): ReadMessage | undefined {
  const source = sources[index]!;
  const { id, role } = source;
  if (id === undefined || (role !== "user" && role !== "assistant") || isNotice(source)) return undefined;
  if (isInstructions(source)) return undefined;
  const results = role === "assistant" ? resultsFrom(sources, index) : [];
  const texts: string[] = [];
  const reasoning: string[] = [];
  const exchanges: Exchange[] = [];
  let attachments = 0;
  for (const part of source.content) {
    if (part.type === "text" && part.text) texts.push(part.text);
    else if (part.type === "reasoning") reasoning.push(part.text);
    else if (part.type === "media") attachments++;
    else if (part.type === "tool-call") exchanges.push(readExchange(part, takeResult(results, part)));
  }
  const calls = exchanges.map(({ call }) => call);
  const isSummary = isCheckpoint(source);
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
    numbersLines: true,
    input: isRecord(input) ? input : {},
    result,
    status,
    exitCode,
    attachments,
    isFixed: Boolean(isFixed || providerExecuted),
  };
  return { call, callPart, resultPart };
}

async function rewriteMessages(
  sources: readonly RequestMessage[],
  read: readonly ReadMessage[],
  { rewrites, withoutReasoning }: Outgoing,
): Promise<RequestMessage[]> {
  const replacements = new Map<RequestPart, RequestPart[]>();
  await timeSlice.each(read, ({ source, message, exchanges }) => {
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
  });
  return timeSlice.collect(sources, (source) => {
    if (!source.content.some((part) => replacements.has(part))) return source;
    const content = source.content.flatMap((part) => replacements.get(part) ?? part);
    return content.length > 0 ? { ...source, content } : undefined;
  });
}
