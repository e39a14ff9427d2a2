import type { Host } from "../host.ts";
import { FOLDED_CHARACTERS, MAX_HISTORY_CHARACTERS } from "../memory-limits.ts";
import { inSlices } from "../support/deadline.ts";
import { sum } from "../support/sum.ts";
import type { Message } from "./conversation.ts";
import { isPlaceholder, ReleasedBatch } from "./released.ts";
import { sameContent } from "./same-content.ts";
import { TokenSums, type TokenKind } from "./token-sums.ts";
import { splitCallKey, type TrackedCall } from "./tracked-call.ts";
import { TrackedMessage, type Content, type Surroundings } from "./tracked-message.ts";

/** The summary with which a compacted history starts. A host may put its own question before it. */
export function summaryOf(messages: readonly TrackedMessage[]): TrackedMessage | undefined {
  return messages.slice(0, 2).findLast((message) => !message.isReleased && message.source.isSummary);
}

/** Unpacking this many takes about a millisecond. */
const MESSAGES_PER_BATCH = 200;

/** The messages of a session's latest request. Whatever is derived from a message is derived once. */
export class History {
  messages: readonly TrackedMessage[] = [];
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
  private readonly sums = new TokenSums();
  private readonly known = new Map<string, TrackedMessage>();
  private readonly unpacked = new Map<TrackedMessage, Content>();
  private readonly surroundings: Surroundings;

  constructor(host: Pick<Host, "describe">) {
    this.surroundings = { host, steps: 0 };
  }

  /** Gives the messages from the first that is new, changed or in another place. */
  async update(sources: readonly Message[]): Promise<TrackedMessage[]> {
    const same = this.commonStart(sources);
    const isBefore = ({ index }: TrackedMessage): boolean => index < same;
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
    this.sums.forgetFrom(same);
    for (const [at, message] of rest.entries()) {
      if (message.role === "assistant") steps++;
      message.index = same + at;
      message.steps = steps;
      this.foldedIds.push(message.isReleased ? message.id : undefined);
      if (!message.isReleased) inMemory.push(message);
    }
    this.surroundings.steps = steps;
    this.forgottenFrom = Infinity;
    this.given = sources;
    this.messages = this.messages.slice(0, same).concat(rest);
    this.inMemory = inMemory;
    this.characters = characters;
    return rest;
  }

  /** Slow in a long history, so no request asks for it. */
  unpackAllCalls(): TrackedCall[] {
    return this.messages.flatMap(({ calls }) => calls);
  }

  lastCalls(count: number): TrackedCall[] {
    let lacking = count;
    const first = this.messages.findLastIndex(({ calls }) => (lacking -= calls.length) <= 0);
    return this.messages
      .slice(Math.max(0, first))
      .flatMap(({ calls }) => calls)
      .slice(-count);
  }

  get callsInMemory(): TrackedCall[] {
    return this.inMemory.flatMap(({ calls }) => calls);
  }

  /** The messages that an earlier request held and the latest does not. */
  get absent(): TrackedMessage[] {
    if (this.known.size === this.messages.length) return [];
    return [...this.known.values()].filter((message) => !this.holds(message));
  }

  /** After this, each counts as new if the host passes it again. */
  forget(messages: readonly TrackedMessage[]): void {
    for (const message of messages) {
      this.known.delete(message.id);
      if (this.holds(message)) this.forgottenFrom = Math.min(this.forgottenFrom, message.index);
    }
  }

  /** Later updates do not look at their content, until `readAgain`. */
  markFolded(isFolded: (message: TrackedMessage) => boolean | undefined): void {
    for (const message of this.inMemory)
      if (!this.foldedIds[message.index] && isFolded(message)) this.foldedIds[message.index] = message.id;
  }

  /** Those whose text should leave memory. They go many at a time, since a worker then needs a new copy. */
  get foldedLongAgo(): TrackedMessage[] {
    const folded = this.inMemory.filter(({ index, isCounted }) => isCounted && this.foldedIds[index]);
    let characters = sum(folded, (message) => message.characters);
    if (characters <= 2 * FOLDED_CHARACTERS) return [];
    return folded.filter((message) => (characters -= message.characters) > FOLDED_CHARACTERS);
  }

  /** True for a message that was taken for folded, and of which the host has given more than we have. */
  hasSkipped(message: TrackedMessage): boolean {
    const source = this.given[message.index]!;
    return message.isReleased ? !isPlaceholder(source) : message.source !== source;
  }

  /** The next update takes the host's objects for them. */
  readAgain(messages: readonly TrackedMessage[]): void {
    for (const { index } of messages) this.foldedIds[index] = undefined;
    this.forget(messages.filter(({ isReleased }) => isReleased));
  }

  async release(messages: readonly TrackedMessage[]): Promise<void> {
    const starts = [...messages.keys()].filter((at) => at % MESSAGES_PER_BATCH === 0);
    await inSlices(starts, (start) => {
      const some = messages.slice(start, start + MESSAGES_PER_BATCH);
      const batch = new ReleasedBatch(some, this.unpacked);
      for (const message of some) message.releaseTo(batch);
    });
    this.inMemory = this.inMemory.filter(({ isReleased }) => !isReleased);
    this.characters = sum(this.inMemory, ({ characters }) => characters);
  }

  /** Lets go of what only a running job needs. */
  endJob(): void {
    this.given = [];
    this.unpacked.clear();
  }

  /** Of the messages from this index on, before any edit. */
  tokensFrom(index: number, kind: TokenKind = "all"): number {
    return this.sums.from(this.messages, index, kind);
  }

  message(id: string): TrackedMessage | undefined {
    const message = this.known.get(id);
    return message && this.holds(message) ? message : undefined;
  }

  call(key: string): TrackedCall | undefined {
    const { messageId, position } = splitCallKey(key);
    return this.message(messageId)?.calls[position];
  }

  callWithHandle(handle: number): TrackedCall | undefined {
    const isIt = (call: TrackedCall): boolean => call.handle === handle;
    return this.messages
      .findLast((each) => each.firstHandle <= handle && handle <= each.lastHandle && each.calls.some(isIt))
      ?.calls.find(isIt);
  }

  /** By handle, both included. */
  callsBetween(first: number, last: number): TrackedCall[] {
    return this.messages
      .filter(({ firstHandle, lastHandle }) => first <= lastHandle && firstHandle <= last)
      .flatMap(({ calls }) => calls.filter(({ handle }) => first <= handle && handle <= last));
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
    return message;
  }
}

function takeIfSame(message: TrackedMessage, source: Message): boolean {
  if (message.source === source) return true;
  if (message.id !== source.id || !sameContent(message.source, source)) return false;
  message.takeSource(source);
  return true;
}
