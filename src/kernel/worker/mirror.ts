import { shownAfter } from "../edits/edit.ts";
import type { MessageTokens, MirroredCall, MirroredMessage, ProposeTask } from "../pool/protocol.ts";
import type { Shown, Snapshot, ToolCall, Utterance } from "../strategy-api.ts";
import { ATTACHMENT_TOKENS } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";
import { deepFreeze } from "./freeze.ts";
import { countTokens } from "./tokenizer.ts";

/** How far the conversation had come at the end of a message. */
interface Position {
  readonly steps: number;
  readonly userTurns: number;
  readonly characters: number;
  readonly calls: number;
  readonly utterances: number;
}

/** What changes between requests, which the frozen objects of a snapshot read through their getters. */
interface Present {
  end: Position;
  fresh: ReadonlySet<string>;
  readonly shown: Map<string, Shown>;
}

const START: Position = { steps: 0, userTurns: 0, characters: 0, calls: 0, utterances: 0 };

/** A worker's copy of one session's history, in the form that strategies see. */
export class Mirror {
  revision = 0;
  private readonly positions: Position[] = [];
  private readonly calls: ToolCall[] = [];
  private readonly utterances: Utterance[] = [];
  private readonly callsById = new Map<string, ToolCall>();
  private readonly present: Present = { end: START, fresh: new Set(), shown: new Map() };

  get characters(): number {
    return this.present.end.characters;
  }

  call(id: string): ToolCall | undefined {
    return this.callsById.get(id);
  }

  /** Drops all but the first `count` messages. */
  keep(count: number): void {
    this.positions.length = count;
    const end = (this.present.end = this.positions.at(-1) ?? START);
    this.utterances.length = end.utterances;
    for (const { id } of this.calls.splice(end.calls)) {
      this.callsById.delete(id);
      this.present.shown.delete(id);
    }
  }

  append(message: MirroredMessage): MessageTokens {
    const { present } = this;
    const { role, texts, calls, tokens = countMessage(message) } = message;
    const position: Position = {
      steps: present.end.steps + Number(role === "assistant"),
      userTurns: present.end.userTurns + Number(role === "user"),
      characters: present.end.characters + sum(calls, ({ input, text }) => input.length + text.length),
      calls: this.calls.length + calls.length,
      utterances: this.utterances.length + texts.length,
    };
    for (const text of texts) this.utterances.push(new MirroredUtterance(role, text, position, present));
    for (const [index, data] of calls.entries()) {
      const call = new MirroredToolCall(data, tokens.calls[index]!, position, present);
      this.calls.push(call);
      this.callsById.set(call.id, call);
      present.shown.set(call.id, deepFreeze(shownAfter(undefined, call.tokens)));
    }
    this.positions.push((present.end = position));
    return tokens;
  }

  /** Returns a source of snapshots. Each has its own lists, as a frozen list is slow to read on Bun. */
  show({ moment, fresh, shown }: Pick<ProposeTask, "moment" | "fresh" | "shown">): () => Snapshot {
    this.present.fresh = new Set(fresh);
    for (const [id, look] of shown) if (this.callsById.has(id)) this.present.shown.set(id, deepFreeze(look));
    return () => Object.freeze({ ...moment, calls: [...this.calls], messages: [...this.utterances] });
  }
}

function countMessage({ texts, reasoning, attachments, calls }: MirroredMessage): MessageTokens {
  return {
    text: sum(texts, countTokens) + attachments * ATTACHMENT_TOKENS,
    reasoning: sum(reasoning, countTokens),
    calls: calls.map((call) => ({
      input: countTokens(call.input),
      result: countTokens(call.text) + call.attachments.length * ATTACHMENT_TOKENS,
    })),
  };
}

class MirroredUtterance implements Utterance {
  readonly #position: Position;
  readonly #present: Present;

  constructor(
    readonly role: Utterance["role"],
    readonly text: string,
    position: Position,
    present: Present,
  ) {
    this.#position = position;
    this.#present = present;
    Object.freeze(this);
  }

  get age(): number {
    return this.#present.end.steps - this.#position.steps;
  }
}

class MirroredToolCall implements ToolCall {
  readonly id: string;
  readonly tool: string;
  readonly input: ToolCall["input"];
  readonly facts: ToolCall["facts"];
  readonly status: ToolCall["status"];
  readonly text: string;
  readonly attachments: readonly string[];
  readonly tokens: number;
  readonly inputTokens: number;
  readonly #position: Position;
  readonly #present: Present;
  #lines: readonly string[] | undefined;

  constructor(
    call: MirroredCall,
    tokens: MessageTokens["calls"][number],
    position: Position,
    present: Present,
  ) {
    this.id = call.id;
    this.tool = call.tool;
    this.input = JSON.parse(call.input) as ToolCall["input"];
    this.facts = call.facts;
    this.status = call.status;
    this.text = call.text;
    this.attachments = call.attachments;
    this.tokens = tokens.result;
    this.inputTokens = tokens.input;
    this.#position = position;
    this.#present = present;
    deepFreeze(this);
  }

  get lines(): readonly string[] {
    return (this.#lines ??= Object.freeze(this.text.split("\n")));
  }

  get age(): number {
    return this.#present.end.steps - this.#position.steps;
  }

  get userTurns(): number {
    return this.#present.end.userTurns - this.#position.userTurns;
  }

  get fresh(): boolean {
    return this.#present.fresh.has(this.id);
  }

  get shown(): Shown {
    return this.#present.shown.get(this.id)!;
  }
}
