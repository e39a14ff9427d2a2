import type { Host } from "../host.ts";
import { FOLDED_CHARACTERS, MAX_HISTORY_CHARACTERS } from "../memory-limits.ts";
import { inSlices } from "../support/deadline.ts";
import { sum } from "../support/sum.ts";
import type { Message } from "./conversation.ts";
import { sameContent } from "./same-content.ts";
import { TrackedMessage, wordsIn, type Surroundings, type TrackedCall } from "./tracked.ts";

/** The summary with which a compacted history starts. A host may put its own question before it. */
export function summaryOf(messages: readonly TrackedMessage[]): TrackedMessage | undefined {
  return messages.slice(0, 2).findLast(({ source }) => source.isSummary);
}

const SIZES = {
  all: ({ tokens }) => tokens,
  withoutOwnTools: ({ tokens, ownToolTokens }) => tokens - ownToolTokens,
  prompts: (message) => (wordsIn(message) === "prompts" ? message.textTokens : 0),
  answers: (message) => (wordsIn(message) === "answers" ? message.textTokens : 0),
} satisfies Record<string, (message: TrackedMessage) => number>;

/** The messages of a session's latest request. Whatever is derived from a message is derived once. */
export class History {
  messages: readonly TrackedMessage[] = [];
  calls: readonly TrackedCall[] = [];
  /** Those whose text has not been released. */
  inMemory: readonly TrackedMessage[] = [];
  /** The host's own objects, by index, while a job runs. */
  given: readonly Message[] = [];
  /** Of the text that is in memory. */
  characters = 0;
  /** By index. Nothing of a folded message is sent, so most of a long history is recognised by these alone. */
  private readonly foldedIds: (string | undefined)[] = [];
  /** The index of the first message that has been forgotten since the last update. */
  private forgottenFrom = Infinity;
  /** By index, the tokens of the messages before it. */
  private readonly sumsBefore = { all: [0], withoutOwnTools: [0], prompts: [0], answers: [0] };
  private readonly known = new Map<string, TrackedMessage>();
  private readonly callsByKey = new Map<string, TrackedCall>();
  private readonly surroundings: Surroundings;

  constructor(host: Pick<Host, "describe">) {
    this.surroundings = { host, steps: 0 };
  }

  /** Gives the messages from the first that is new, changed or in another place. */
  async update(sources: readonly Message[]): Promise<TrackedMessage[]> {
    const same = this.commonStart(sources);
    const isBefore = ({ index }: TrackedMessage): boolean => index < same;
    const calls = this.calls.slice(0, 1 + this.calls.findLastIndex(({ message }) => isBefore(message)));
    const inMemory = this.inMemory.slice(0, 1 + this.inMemory.findLastIndex(isBefore));

    const found = sources.slice(same).map((source) => this.recognise(source));
    let characters = sum([...inMemory, ...found], (message) => message?.characters ?? 0);
    await inSlices(found.keys(), (at) => {
      if (found[at]) return;
      found[at] = this.track(sources[same + at]!, MAX_HISTORY_CHARACTERS - characters);
      characters += found[at].characters;
    });

    const rest = found as TrackedMessage[];
    let steps = this.messages[same - 1]?.steps ?? 0;
    this.foldedIds.length = same;
    for (const sums of Object.values(this.sumsBefore)) sums.splice(same + 1);
    for (const [at, message] of rest.entries()) {
      if (message.source.role === "assistant") steps++;
      message.index = same + at;
      message.steps = steps;
      for (const call of message.calls) calls.push(call);
      this.foldedIds.push(message.isReleased ? message.source.id : undefined);
      if (!message.isReleased) inMemory.push(message);
    }
    this.surroundings.steps = steps;
    this.forgottenFrom = Infinity;
    this.given = sources;
    this.messages = this.messages.slice(0, same).concat(rest);
    this.calls = calls;
    this.inMemory = inMemory;
    this.characters = characters;
    return rest;
  }

  /** The messages that an earlier request held and the latest does not. */
  get absent(): TrackedMessage[] {
    if (this.known.size === this.messages.length) return [];
    return [...this.known.values()].filter((message) => !this.holds(message));
  }

  /** After this, each counts as new if the host passes it again. */
  forget(messages: readonly TrackedMessage[]): void {
    for (const message of messages) {
      this.known.delete(message.source.id);
      if (this.holds(message)) this.forgottenFrom = Math.min(this.forgottenFrom, message.index);
      for (const call of message.calls) this.callsByKey.delete(call.key);
    }
  }

  /** Later updates do not look at their content, until `readAgain`. */
  markFolded(isFolded: (message: TrackedMessage) => boolean | undefined): void {
    for (const message of this.inMemory)
      if (!this.foldedIds[message.index] && isFolded(message))
        this.foldedIds[message.index] = message.source.id;
  }

  /** Those whose text should leave memory. They go many at a time, since a worker then needs a new copy. */
  get foldedLongAgo(): TrackedMessage[] {
    const folded = this.inMemory.filter(({ index }) => this.foldedIds[index]);
    let characters = sum(folded, (message) => message.characters);
    if (characters <= 2 * FOLDED_CHARACTERS) return [];
    return folded.filter((message) => (characters -= message.characters) > FOLDED_CHARACTERS);
  }

  /** The next update takes the host's objects for them. */
  readAgain(messages: readonly TrackedMessage[]): void {
    for (const { index } of messages) this.foldedIds[index] = undefined;
    this.forget(messages.filter(({ isReleased }) => isReleased));
  }

  async release(messages: readonly TrackedMessage[]): Promise<void> {
    await inSlices(messages, (message) => message.release());
    this.inMemory = this.inMemory.filter(({ isReleased }) => !isReleased);
    this.characters = sum(this.inMemory, ({ characters }) => characters);
  }

  /** Of the messages from this index on, before any edit. */
  tokensFrom(index: number, kind: keyof typeof SIZES = "all"): number {
    const { messages } = this;
    const sums = this.sumsBefore[kind];
    const sizeOf = SIZES[kind];
    // An estimate may still change, so the sums end before the first.
    while (messages[sums.length - 1]?.isCounted) sums.push(sums.at(-1)! + sizeOf(messages[sums.length - 1]!));
    const summed = sums.length - 1;
    return (
      sums[summed]! - sums[Math.min(index, summed)]! + sum(messages.slice(Math.max(index, summed)), sizeOf)
    );
  }

  message(id: string): TrackedMessage | undefined {
    const message = this.known.get(id);
    return message && this.holds(message) ? message : undefined;
  }

  call(key: string): TrackedCall | undefined {
    const call = this.callsByKey.get(key);
    return call && this.holds(call.message) ? call : undefined;
  }

  callWithHandle(handle: number): TrackedCall | undefined {
    return this.calls.findLast((call) => call.handle === handle);
  }

  private holds(message: TrackedMessage): boolean {
    return this.messages[message.index] === message;
  }

  /** How many messages are as they were, from the first on. */
  private commonStart(sources: readonly Message[]): number {
    const { messages, foldedIds } = this;
    const most = Math.min(sources.length, messages.length, this.forgottenFrom);
    for (let index = 0; index < most; index++) {
      const source = sources[index]!;
      if (source.id === foldedIds[index]) continue;
      // A host that repeats an id gives one message two places, and its index is the later.
      const message = messages[index]!;
      if (message.index !== index || !takeIfSame(message, source)) return index;
    }
    return most;
  }

  private recognise(source: Message): TrackedMessage | undefined {
    const message = this.known.get(source.id);
    if (!message || message.isReleased || takeIfSame(message, source)) return message;
    this.forget([message]);
    return undefined;
  }

  private track(source: Message, room: number): TrackedMessage {
    const message = new TrackedMessage(source, this.surroundings, room);
    this.known.set(source.id, message);
    for (const call of message.calls) this.callsByKey.set(call.key, call);
    return message;
  }
}

/** Edits are keyed by the host's objects, so the message takes the latest. */
function takeIfSame(message: TrackedMessage, source: Message): boolean {
  if (message.source === source) return true;
  if (message.source.id !== source.id || !sameContent(message.source, source)) return false;
  message.source = source;
  message.calls.forEach((call, position) => (call.source = source.calls[position]!));
  return true;
}
