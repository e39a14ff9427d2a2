/** Between the messages of an OpenCode 2 request and the neutral model. */
import type { Call, Message, Outgoing, Rewrite } from "../../kernel/index.ts";
import { append, keptArguments, NONE } from "../../host-shared/messages.ts";
import { holdsReasoning, type ReadRequest, withoutReasoningCopies } from "../neutral.ts";
import type { CallPart, RequestMessage, RequestPart, ResultPart } from "./api.ts";
import { readAttachment, rewriteAttachment } from "./attachments.ts";
import { readCall, rewriteResult } from "./results.ts";

/** What a request does not say about a message. */
export interface Timing extends Pick<Message, "time" | "model" | "usage"> {
  /** By the id of the call that made them. */
  readonly innerCalls?: ReadonlyMap<string, Call["innerCalls"]>;
}

export const CHECKPOINT_TAG = "<conversation-checkpoint>";

/** A part, and the index of the request's message that holds it. */
interface Placed<Part> {
  readonly part: Part;
  readonly at: number;
}

/** A call that has its result, or an attached file, which is both. */
interface Exchange extends Placed<RequestPart> {
  readonly call: Call;
  readonly result?: Placed<ResultPart>;
}

/** `apply` assigns a new list to `request.messages`, and changes none of the host's own objects. */
export function readRequest(
  request: { messages: RequestMessage[] },
  timingOf: (messageId: string) => Timing,
): ReadRequest {
  const sources = request.messages;
  const exchanges: Exchange[] = [];
  const read = sources.map((_, at) => readMessage(sources, at, timingOf, exchanges));
  return {
    messages: read.filter((message) => message !== undefined),
    apply(outgoing) {
      const { rewrites, withoutReasoning } = outgoing;
      const sent = [...sources];
      for (const exchange of exchanges) {
        const rewrite = rewrites.get(exchange.call);
        if (rewrite) rewriteExchange(sent, exchange, rewrite);
      }
      read.forEach((message, at) => {
        if (message && withoutReasoning.has(message)) sent[at] = dropReasoning(sent[at]!);
      });
      // A provider refuses a message that has nothing left.
      request.messages = withFolds(sent, read, outgoing).filter(({ content }) => content.length > 0);
    },
  };
}

/** Results are in messages of their own, which go or stay with the answer before them. */
function withFolds(
  sources: readonly RequestMessage[],
  read: readonly (Message | undefined)[],
  { folded, notes }: Outgoing,
): RequestMessage[] {
  const sent: RequestMessage[] = [];
  let owner: Message | undefined;
  for (const [at, source] of sources.entries()) {
    if (source.role !== "tool") owner = read[at];
    if (!owner || !folded.has(owner)) sent.push(source);
    const text = owner && sources[at + 1]?.role !== "tool" ? notes.get(owner) : undefined;
    if (text !== undefined) sent.push({ role: "user", content: [{ type: "text", text }] });
  }
  return sent;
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

function isUserTextStarting({ role, content }: RequestMessage, opening: string): boolean {
  return role === "user" && content[0]?.type === "text" && content[0].text.startsWith(opening);
}

/** Undefined for a message that is neither the user's nor an answer. Adds its calls to `exchanges`. */
function readMessage(
  sources: readonly RequestMessage[],
  at: number,
  timingOf: (messageId: string) => Timing,
  exchanges: Exchange[],
): Message | undefined {
  const source = sources[at]!;
  const { id, role } = source;
  if (id === undefined || (role !== "user" && role !== "assistant")) return undefined;
  if (role === "user" && (isNotice(source) || isInstructions(source))) return undefined;
  const results = role === "assistant" ? resultsOf(sources, at) : NONE;
  let texts: string[] = NONE;
  let reasoning: string[] = NONE;
  let calls: Call[] = NONE;
  let attachments = 0;
  const { time, model, usage, innerCalls } = timingOf(id);
  let previous: RequestPart | undefined;
  for (const part of source.content) {
    const attachment = role === "user" ? readAttachment(part, previous) : undefined;
    previous = part;
    if (attachment) {
      calls = append(calls, attachment);
      exchanges.push({ call: attachment, part, at });
    } else if (part.type === "reasoning") reasoning = append(reasoning, part.text);
    else if (part.type === "text" && part.text) texts = append(texts, part.text);
    else if (part.type === "media") attachments++;
    else if (part.type === "tool-call") {
      const result = takeResult(results, part);
      const call = readCall(part, result?.part.result, innerCalls?.get(part.id));
      calls = append(calls, call);
      if (result) exchanges.push({ call, part, at, result });
    }
  }
  if (reasoning === NONE && source.content.some((part) => holdsReasoning(part.providerMetadata)))
    reasoning = [""];
  const isSummary = isCheckpoint(source);
  return { id, role, time, texts, reasoning, attachments, calls, model, usage, isSummary };
}

/** The results in an answer and in the messages up to the next one. */
function resultsOf(sources: readonly RequestMessage[], answerAt: number): Placed<ResultPart>[] {
  let results: Placed<ResultPart>[] = NONE;
  let at = answerAt;
  do {
    for (const part of sources[at]!.content)
      if (part.type === "tool-result") results = append(results, { part, at });
  } while (++at < sources.length && sources[at]!.role !== "assistant");
  return results;
}

/** Call ids can repeat, even in one message, so each call takes the first result with its id that is left. */
function takeResult(results: Placed<ResultPart>[], { id }: CallPart): Placed<ResultPart> | undefined {
  if (results[0]?.part.id === id) return results.shift();
  const at = results.findIndex(({ part }) => part.id === id);
  return at < 0 ? undefined : results.splice(at, 1)[0];
}

function rewriteExchange(sent: RequestMessage[], exchange: Exchange, rewrite: Rewrite): void {
  const { call, part, result } = exchange;
  if (!result || part.type !== "tool-call")
    return replace(sent, exchange, ...rewriteAttachment(part, rewrite));
  replace(sent, result, { ...result.part, result: rewriteResult(result.part.result, call, rewrite) });
  if (rewrite.omitArguments.length > 0)
    replace(sent, exchange, { ...part, input: keptArguments(call.input, rewrite) });
}

function replace(
  sent: RequestMessage[],
  { part, at }: Placed<RequestPart>,
  ...replacement: RequestPart[]
): void {
  const message = sent[at]!;
  sent[at] = { ...message, content: message.content.flatMap((each) => (each === part ? replacement : each)) };
}

function dropReasoning(message: RequestMessage): RequestMessage {
  const content = message.content.filter(({ type }) => type !== "reasoning").map(dropCopies);
  return { ...dropCopies(message), content };
}

function dropCopies<Holder extends Pick<RequestMessage, "providerMetadata">>(holder: Holder): Holder {
  const { providerMetadata } = holder;
  return providerMetadata
    ? { ...holder, providerMetadata: withoutReasoningCopies(providerMetadata) }
    : holder;
}
