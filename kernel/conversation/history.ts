import type { Message } from "./conversation.ts";
import type { Host } from "../host.ts";
import { MAX_CALL_CHARACTERS, MAX_HISTORY_CHARACTERS } from "../memory-limits.ts";
import { ATTACHMENT_TOKENS, estimateTokens } from "../support/estimate.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { sum } from "../support/sum.ts";
import { inSlices } from "../support/deadline.ts";
import { sameContent } from "./same-content.ts";
import { addUpTokens, callKey, type TrackedCall, type TrackedMessage } from "./tracked.ts";

/** The messages of a session's latest request. Whatever is derived from a message is derived once. */
export class History {
  messages: readonly TrackedMessage[] = [];
  calls: readonly TrackedCall[] = [];
  /** Those whose text has not been released, as of the last update. */
  inMemory: readonly TrackedMessage[] = [];
  /** The host's own objects, by index, while a job runs. */
  given: readonly Message[] = [];
  /** Of the text that is in memory. */
  characters = 0;
  /** By index. Most of a long history is recognised by these alone. */
  private releasedIds: (string | undefined)[] = [];
  private readonly known = new Map<string, TrackedMessage>();
  private readonly callsByKey = new Map<string, TrackedCall>();

  constructor(private readonly host: Pick<Host, "describe">) {}

  async update(sources: readonly Message[]): Promise<void> {
    const found = sources.map((source, index) =>
      source.id === this.releasedIds[index] ? this.messages[index] : this.recognise(source),
    );
    let characters = sum(found, (message) => message?.characters ?? 0);
    const unknown = [...found.keys()].filter((index) => !found[index]);
    await inSlices(unknown, (index) => {
      found[index] = this.track(sources[index]!, MAX_HISTORY_CHARACTERS - characters);
      characters += found[index].characters;
    });

    const messages = found as TrackedMessage[];
    const calls: TrackedCall[] = [];
    const inMemory: TrackedMessage[] = [];
    const allSteps = sum(sources, ({ role }) => Number(role === "assistant"));
    const releasedIds = new Array<string | undefined>(messages.length);
    let steps = 0;
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index]!;
      const { id, role } = sources[index]!;
      if (role === "assistant") steps++;
      message.index = index;
      message.steps = steps;
      message.userTurns = index + 1 - steps;
      message.age = allSteps - steps;
      for (const call of message.calls) calls.push(call);
      if (message.isReleased) releasedIds[index] = id;
      else inMemory.push(message);
    }
    this.given = sources;
    this.messages = messages;
    this.calls = calls;
    this.inMemory = inMemory;
    this.releasedIds = releasedIds;
    this.characters = characters;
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
      if (this.holds(message)) this.releasedIds[message.index] = undefined;
      for (const call of message.calls) this.callsByKey.delete(call.key);
    }
  }

  /** Lets go of a message's text, so that memory follows the request and not the history. */
  release(message: TrackedMessage): void {
    const { source } = message;
    const blank = (texts: readonly string[]): string[] => texts.map(() => "");
    message.source = { ...source, texts: blank(source.texts), reasoning: blank(source.reasoning), calls: [] };
    message.isReleased = true;
    this.characters -= message.characters;
    message.characters = 0;
    for (const call of message.calls) {
      const { providerId, tool, status } = call.source;
      call.source = { providerId, tool, status, input: {}, result: "", attachments: [] };
      // A copy, since a piece of a text can keep all of it alive.
      const command = call.facts.command === undefined ? undefined : "";
      call.facts = structuredClone({ ...call.facts, command, written: [], quotes: [], replacements: [] });
      call.rendered = undefined;
    }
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

  private recognise(source: Message): TrackedMessage | undefined {
    const message = this.known.get(source.id);
    if (!message || message.isReleased) return message;
    if (!sameContent(message.source, source)) {
      this.forget([message]);
      return undefined;
    }
    message.source = source;
    message.calls.forEach((call, position) => (call.source = source.calls[position]!));
    return message;
  }

  private track(source: Message, room: number): TrackedMessage {
    const message: TrackedMessage = {
      source,
      index: -1,
      age: 0,
      steps: 0,
      userTurns: 0,
      isReleased: false,
      calls: [],
      characters: sum([...source.texts, ...source.reasoning], (text) => text.length),
      isCounted: false,
      textTokens: sum(source.texts, estimateTokens) + source.attachments * ATTACHMENT_TOKENS,
      reasoningTokens: sum(source.reasoning, estimateTokens),
      tokens: 0,
      ownToolTokens: 0,
    };
    for (const [position, call] of source.calls.entries()) {
      const input = JSON.stringify(call.input);
      const characters = input.length + call.result.length;
      const attachmentDigests = call.attachments.map((data) => fingerprint(data));
      message.characters += characters;
      message.calls.push({
        key: callKey(source.id, position),
        message,
        source: call,
        fingerprint: fingerprint(call.providerId, call.tool, input, call.result, ...attachmentDigests),
        attachmentDigests,
        facts: this.host.describe(call),
        lineCount: countLines(call.result),
        isOversize: characters > MAX_CALL_CHARACTERS || message.characters > room,
        handle: 0,
        stored: undefined,
        rendered: undefined,
        resultTokens: estimateTokens(call.result) + call.attachments.length * ATTACHMENT_TOKENS,
        inputTokens: estimateTokens(input),
      });
    }
    addUpTokens(message);
    this.known.set(source.id, message);
    for (const call of message.calls) this.callsByKey.set(call.key, call);
    return message;
  }
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
