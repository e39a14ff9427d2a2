/** Messages and calls with what the kernel derives from them. */
import { isDeepStrictEqual } from "node:util";
import type { Edit } from "../edits/edit.ts";
import type { Host } from "../host.ts";
import type { StoredCall } from "../ledger/ledger-state.ts";
import { MAX_CALL_CHARACTERS } from "../memory-limits.ts";
import type { Facts } from "../strategy-api.ts";
import { ATTACHMENT_TOKENS, BLOCK_TOKENS, estimateTokens } from "../support/estimate.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { sum } from "../support/sum.ts";
import type { Call, Message, Rewrite } from "./conversation.ts";

/** What all messages of one history share. */
export interface Surroundings {
  readonly host: Pick<Host, "describe">;
  /** Model steps in the whole history. */
  steps: number;
}

const NONE: readonly never[] = [];
const NO_INPUT = {};

/** A message and what is known about it. When its content changes, a new object takes its place. */
export class TrackedMessage {
  index = -1;
  /** How many model steps the history has up to here. */
  steps = 0;
  /** True once its text has been let go of. Only a message that was folded long ago is. */
  isReleased = false;
  readonly calls: readonly TrackedCall[];
  characters: number;
  /** False while the token figures here and in its calls are estimates. */
  isCounted = false;
  textTokens = 0;
  reasoningTokens = 0;
  /** All of it, before any edit, and the part of that which is calls of our own tools. */
  tokens = 0;
  ownToolTokens = 0;

  /** `source` is the host's latest object or, once folded, an earlier one. Calls beyond `room` are oversize. */
  constructor(
    public source: Message,
    readonly surroundings: Surroundings,
    room: number,
  ) {
    this.characters = sum([...source.texts, ...source.reasoning], (text) => text.length);
    this.calls = source.calls.map((call, position) => {
      const input = JSON.stringify(call.input);
      const characters = input.length + call.result.length;
      this.characters += characters;
      const isOversize = characters > MAX_CALL_CHARACTERS || this.characters > room;
      return new TrackedCall(callKey(source.id, position), this, call, isOversize, input);
    });
    this.addUp(sum(source.texts, estimateTokens), sum(source.reasoning, estimateTokens));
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

  /** `next` gives the count of each of `texts` in turn. */
  takeCounts(next: () => number): void {
    const [text, reasoning] = [sum(this.source.texts, next), sum(this.source.reasoning, next)];
    for (const call of this.scannedCalls) call.setTokens(next(), next());
    this.addUp(text, reasoning);
    this.isCounted = true;
  }

  /** Lets go of its text, so that memory follows the request and not the history. */
  release(): void {
    const { source } = this;
    const blank = (texts: readonly string[]): readonly string[] =>
      texts.length > 0 ? texts.map(() => "") : NONE;
    this.source = { ...source, texts: blank(source.texts), reasoning: blank(source.reasoning), calls: NONE };
    this.isReleased = true;
    this.characters = 0;
    for (const call of this.calls) call.release();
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

/** What takes time to derive, and so is derived while a worker counts. */
interface Description {
  readonly fingerprint: string;
  readonly attachmentDigests: readonly string[];
  readonly facts: Facts;
  readonly lineCount: number;
}

export class TrackedCall {
  /** 0 until the ledger has registered the call. */
  handle = 0;
  /** The ledger's record of it. Every walk over the history needs that, and a lookup is slow. */
  stored: StoredCall | undefined;
  /** The edit that was last rendered. A weak map in its place would lengthen each of the host's collections. */
  rendered: { readonly edit: Edit; readonly rewrite: Rewrite } | undefined;
  resultTokens = 0;
  inputTokens = 0;
  private description: Description | undefined;

  constructor(
    readonly key: string,
    readonly message: TrackedMessage,
    public source: Call,
    /** Past a size limit: never sent to a worker and never edited. */
    readonly isOversize: boolean,
    inputAsJson: string,
  ) {
    this.setTokens(estimateTokens(inputAsJson), estimateTokens(source.result));
  }

  get fingerprint(): string {
    return this.describe().fingerprint;
  }

  get attachmentDigests(): readonly string[] {
    return this.describe().attachmentDigests;
  }

  get facts(): Facts {
    return this.describe().facts;
  }

  get lineCount(): number {
    return this.describe().lineCount;
  }

  describe(): Description {
    if (this.description) return this.description;
    const { providerId, tool, input, result, attachments } = this.source;
    const attachmentDigests = attachments.length > 0 ? attachments.map((data) => fingerprint(data)) : NONE;
    return (this.description = {
      fingerprint: fingerprint(providerId, tool, JSON.stringify(input), result, ...attachmentDigests),
      attachmentDigests,
      facts: this.message.surroundings.host.describe(this.source),
      lineCount: countLines(result),
    });
  }

  setTokens(input: number, result: number): void {
    this.inputTokens = input;
    this.resultTokens = result + this.source.attachments.length * ATTACHMENT_TOKENS;
  }

  release(): void {
    const { facts, ...description } = this.describe();
    const { tool, status } = this.source;
    this.source = { providerId: "", tool, status, input: NO_INPUT, result: "", attachments: NONE };
    this.description = { ...description, facts: lastingFacts(facts) };
    this.rendered = undefined;
  }
}

/** What protection, lists and `recall` ask of a call for as long as its session lasts. */
function lastingFacts(facts: Facts): Facts {
  // Copies, since a piece of a text can keep all of it alive.
  const copy = <Item>(list: readonly Item[] = NONE): readonly Item[] =>
    list.length > 0 ? structuredClone(list) : NONE;
  const paths = copy(facts.paths);
  return {
    kind: facts.kind,
    label: structuredClone(facts.label),
    failed: facts.failed,
    reads: copy(facts.reads),
    paths,
    changes: isDeepStrictEqual(facts.changes, paths) ? paths : copy(facts.changes),
    possiblePaths: copy(facts.possiblePaths),
    innerTools: copy(facts.innerTools),
    command: facts.command === undefined ? undefined : "",
    textArguments: NONE,
    written: NONE,
    quotes: NONE,
  };
}

/** Before any edit. */
export function originalTokens(messages: Iterable<TrackedMessage>): number {
  return sum(messages, ({ tokens }) => tokens);
}

/** For a message that is somebody's words and no step of the work, which kind they are. */
export function wordsIn({ source, calls }: TrackedMessage): "prompts" | "answers" | undefined {
  if (source.isSummary) return undefined;
  if (source.role === "user") return "prompts";
  return calls.length === 0 && source.texts.length > 0 ? "answers" : undefined;
}

export function isOwnTool({ source }: TrackedCall): boolean {
  return ["recall", "discard", "extract"].includes(source.tool);
}

/** Provider ids repeat, and a count over the visible list restarts after a compaction. This does neither. */
export function callKey(messageId: string, position: number): string {
  return `${messageId}/${position}`;
}

export function splitCallKey(key: string): { messageId: string; position: number } {
  const slash = key.lastIndexOf("/");
  return { messageId: key.slice(0, slash), position: Number(key.slice(slash + 1)) };
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
