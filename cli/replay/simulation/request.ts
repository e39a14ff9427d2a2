/** What the model sees of a history, once the plugin's edits are in it, and how large that is. */
import {
  ATTACHMENT_TOKENS,
  BLOCK_TOKENS,
  stringsIn,
  sum,
  SUMMARISED_RESULT_TOKENS,
  type Call,
  type Message,
  type Outgoing,
  type Rewrite,
} from "../../../kernel/index.ts";
import { countTokens } from "../../../kernel/workers/same-thread.ts";

/** One message of a request. It stays the same object for as long as its text does, so `===` finds a prefix. */
export interface Sent {
  readonly message: Message;
  readonly tokens: number;
  /** Those of the tokens that our markers added to results. */
  readonly markerTokens: number;
  /** For a message that the plugin added, the stored one that it follows or stands for. */
  readonly noteAfter?: Message;
}

export type Request = readonly Sent[];

interface Version extends Sent {
  readonly rewrites: readonly (Rewrite | undefined)[];
  readonly hasReasoning: boolean;
  readonly stored: Message;
}

/** Builds the requests of one column. It holds only what the latest one does, since each edit is a copy. */
export class Requests {
  /** By index in the history. */
  private readonly versions: (Version | undefined)[] = [];
  private notes = new Map<Message, Sent>();

  of(history: readonly Message[], outgoing: Outgoing): Request {
    const { versions } = this;
    const request: Sent[] = [];
    const notes = new Map<Message, Sent>();
    for (let index = 0; index < history.length; index++) {
      const message = history[index]!;
      const known = versions[index];
      if (outgoing.folded.has(message)) versions[index] = undefined;
      else if (known && isCurrent(known, message, outgoing)) request.push(known);
      else request.push((versions[index] = versionOf(message, outgoing)));

      const text = outgoing.notes.get(message);
      if (text === undefined) continue;
      const before = this.notes.get(message);
      const note = before?.message.texts[0] === text ? before : noteAfter(message, text);
      notes.set(message, note);
      request.push(note);
    }
    this.notes = notes;
    return request;
  }
}

function noteAfter(stored: Message, text: string): Sent {
  const message = { ...emptyMessage(`${stored.id}-note`, "user", stored.time), texts: [text] };
  return { message, tokens: tokensOf(message), markerTokens: 0, noteAfter: stored };
}

function isCurrent(version: Version, stored: Message, { rewrites, withoutReasoning }: Outgoing): boolean {
  if (version.stored !== stored || version.hasReasoning === withoutReasoning.has(stored)) return false;
  if (rewrites.size === 0) return version.rewrites.every((rewrite) => !rewrite);
  return stored.calls.every((call, index) => isSameRewrite(version.rewrites[index], rewrites.get(call)));
}

function versionOf(stored: Message, outgoing: Outgoing): Version {
  const hasReasoning = !outgoing.withoutReasoning.has(stored);
  const rewrites = stored.calls.map((call) => outgoing.rewrites.get(call));
  const calls = stored.calls.map((call, index) => rewritten(call, rewrites[index]));
  const message = { ...stored, reasoning: hasReasoning ? stored.reasoning : [], calls };
  const markerTokens = sum(calls.entries(), ([index, call]) =>
    Math.max(0, callTokens(call) - callTokens(stored.calls[index]!)),
  );
  return { message, tokens: tokensOf(message), markerTokens, rewrites, hasReasoning, stored };
}

export function emptyMessage(id: string, role: Message["role"], time: number): Message {
  return { id, role, time, texts: [], reasoning: [], attachments: 0, calls: [] };
}

const readable = new WeakMap<Message | Call, readonly string[]>();

/** True if the model could read this text in the message or call. */
export function shows(part: Message | Call, text: string): boolean {
  return readable.getOrInsertComputed(part, textsIn).some((each) => each.includes(text));
}

export function textsIn(part: Message | Call): string[] {
  if ("tool" in part) return [...stringsIn(part.input), part.result];
  return [...part.texts, ...part.reasoning, ...part.calls.flatMap(textsIn)];
}

function isSameRewrite(a: Rewrite | undefined, b: Rewrite | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  return (
    a.result === b.result &&
    a.dropAttachments === b.dropAttachments &&
    a.omitArguments.length === b.omitArguments.length
  );
}

function rewritten(call: Call, rewrite: Rewrite | undefined): Call {
  if (!rewrite) return call;
  const { result, dropAttachments, omitArguments } = rewrite;
  const kept = Object.entries(call.input).filter(([name]) => !omitArguments.includes(name));
  const input = omitArguments.length > 0 ? Object.fromEntries(kept) : call.input;
  const edited = { ...call, result, input, attachments: dropAttachments ? [] : call.attachments };
  // Most edits only add a line, and counting is most of the work here.
  if (result.startsWith(call.result) && input === call.input && !dropAttachments)
    counted.set(edited, callTokens(call) + countTokens(result.slice(call.result.length)));
  return edited;
}

/** Keyed by a message's parts, which its versions in both columns share. */
const counted = new WeakMap<object, number>();

export function tokensOf({ texts, reasoning, attachments, calls }: Message): number {
  return (
    blockTokens(texts) + blockTokens(reasoning) + attachments * ATTACHMENT_TOKENS + sum(calls, callTokens)
  );
}

function blockTokens(blocks: readonly string[]): number {
  return counted.getOrInsertComputed(blocks, () => sum(blocks, (text) => countTokens(text) + BLOCK_TOKENS));
}

/** What a summariser reads of a message. */
export function summarisedTokens({ message, tokens }: Sent): number {
  const unread = (call: Call): number =>
    Math.max(0, callTokens(call) - inputTokens(call) - SUMMARISED_RESULT_TOKENS);
  return tokens - sum(message.calls, unread);
}

function callTokens(call: Call): number {
  return counted.getOrInsertComputed(
    call,
    () =>
      inputTokens(call) +
      countTokens(call.result) +
      BLOCK_TOKENS +
      call.attachments.length * ATTACHMENT_TOKENS,
  );
}

function inputTokens({ input }: Call): number {
  return counted.getOrInsertComputed(input, () => countTokens(JSON.stringify(input)) + BLOCK_TOKENS);
}
