/** A message with what the kernel derives from it. */
import type { Host } from "../host.ts";
import { MAX_CALL_CHARACTERS } from "../memory-limits.ts";
import { ATTACHMENT_TOKENS, BLOCK_TOKENS, estimateTokens } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";
import type { Message } from "./conversation.ts";
import type { ReleasedBatch } from "./released.ts";
import { callKey, changedBy, isOwnTool, TrackedCall } from "./tracked-call.ts";

/** What all messages of one history share. */
export interface Surroundings {
  readonly host: Pick<Host, "describe">;
  /** Model steps in the whole history. */
  steps: number;
}

export interface Content {
  /** The host's latest object or, once folded, an earlier one. */
  source: Message;
  readonly calls: readonly TrackedCall[];
}

/** When its content changes, a new object takes its place. */
export class TrackedMessage {
  readonly id: string;
  readonly role: Message["role"];
  /** For a message that is somebody's words and no step of the work, which kind they are. */
  readonly words: "prompts" | "answers" | undefined;
  index = -1;
  /** How many model steps the history has up to here. */
  steps = 0;
  characters: number;
  /** False while the token figures here and in its calls are estimates. */
  isCounted = false;
  textTokens = 0;
  reasoningTokens = 0;
  /** All of it, before any edit, and the part of that which is calls of our own tools. */
  tokens = 0;
  ownToolTokens = 0;
  /** One of the two is absent: the batch until the message is released, and the content from then on. */
  private content: Content | undefined;
  private batch: ReleasedBatch | undefined;
  private firstReleasedHandle = 0;
  private lastReleasedHandle = 0;

  /** Calls beyond `room` are oversize. */
  constructor(
    source: Message,
    readonly surroundings: Surroundings,
    room: number,
  ) {
    this.id = source.id;
    this.role = source.role;
    this.words = wordsIn(source);
    this.characters = sum([...source.texts, ...source.reasoning], (text) => text.length);
    const calls = source.calls.map((call, position) => {
      const input = JSON.stringify(call.input);
      const characters = input.length + call.result.length;
      this.characters += characters;
      const isOversize = characters > MAX_CALL_CHARACTERS || this.characters > room;
      return new TrackedCall(callKey(source.id, position), this, call, isOversize, input);
    });
    this.content = { source, calls };
    this.addUp(sum(source.texts, estimateTokens), sum(source.reasoning, estimateTokens));
  }

  /** Of a released message, this and `calls` have no text and are slow to get. A walk over all avoids them. */
  get source(): Message {
    return (this.content ?? this.batch!.contentOf(this)).source;
  }

  get calls(): readonly TrackedCall[] {
    return (this.content ?? this.batch!.contentOf(this)).calls;
  }

  get hasCalls(): boolean {
    return this.content ? this.content.calls.length > 0 : this.lastReleasedHandle > 0;
  }

  /** 0 without calls. The handles of one message's calls count up. */
  get firstHandle(): number {
    return this.content?.calls[0]?.handle ?? this.firstReleasedHandle;
  }

  get lastHandle(): number {
    return this.content?.calls.at(-1)?.handle ?? this.lastReleasedHandle;
  }

  /** Only a message that was folded long ago is. */
  get isReleased(): boolean {
    return this.batch !== undefined;
  }

  /** Model steps since. */
  get age(): number {
    return this.surroundings.steps - this.steps;
  }

  /** What a tokenizer must count of it. */
  get texts(): string[] {
    const ofCalls = this.scannedCalls.flatMap(({ source }) => [JSON.stringify(source.input), source.result]);
    return [...this.source.texts, ...this.source.reasoning, ...ofCalls];
  }

  /** Those that a worker gets. */
  get scannedCalls(): TrackedCall[] {
    return this.calls.filter(({ isOversize }) => !isOversize);
  }

  /** The last of its calls that may have changed any of these files. */
  lastChangeTo(paths: readonly string[]): TrackedCall | undefined {
    if (this.batch && !paths.some((path) => this.batch!.changedPaths.has(path))) return undefined;
    return this.calls.findLast((call) => changedBy(call).some((path) => paths.includes(path)));
  }

  /** `next` gives the count of each of `texts` in turn. */
  takeCounts(next: () => number): void {
    const [text, reasoning] = [sum(this.source.texts, next), sum(this.source.reasoning, next)];
    for (const call of this.scannedCalls) call.setTokens(next(), next());
    this.addUp(text, reasoning);
    this.isCounted = true;
  }

  /** Edits are keyed by the host's objects, so it takes the latest that has the same content. */
  takeSource(source: Message): void {
    this.content!.source = source;
    this.calls.forEach((call, position) => (call.source = source.calls[position]!));
  }

  /** Lets go of its content, so that memory follows the request and not the history. */
  releaseTo(batch: ReleasedBatch): void {
    this.firstReleasedHandle = this.firstHandle;
    this.lastReleasedHandle = this.lastHandle;
    this.batch = batch;
    this.content = undefined;
    this.characters = 0;
  }

  /** Each request sums the whole history, which must not have to look into calls. */
  private addUp(textTokens: number, reasoningTokens: number): void {
    const { source, calls } = this;
    const blocks = source.texts.length + source.reasoning.length + 2 * calls.length;
    const callTokens = (call: TrackedCall): number => call.inputTokens + call.resultTokens;
    this.textTokens = textTokens + source.attachments * ATTACHMENT_TOKENS;
    this.reasoningTokens = reasoningTokens;
    this.tokens = this.textTokens + reasoningTokens + blocks * BLOCK_TOKENS + sum(calls, callTokens);
    this.ownToolTokens = sum(calls.filter(isOwnTool), callTokens);
  }
}

/** Before any edit. */
export function originalTokens(messages: Iterable<TrackedMessage>): number {
  return sum(messages, ({ tokens }) => tokens);
}

function wordsIn({ role, isSummary, calls, texts }: Message): TrackedMessage["words"] {
  if (isSummary) return undefined;
  if (role === "user") return "prompts";
  return calls.length === 0 && texts.length > 0 ? "answers" : undefined;
}
