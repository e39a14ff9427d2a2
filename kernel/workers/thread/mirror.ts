import { shownAfter } from "../../edits/edit.ts";
import type { MessageTokens, MirroredCall, MirroredMessage, MirrorTask, ProposeTask } from "../protocol.ts";
import type { Shown, Snapshot, ToolCall, Utterance } from "../../strategy-api.ts";
import { ATTACHMENT_TOKENS } from "../../support/estimate.ts";
import { sum } from "../../support/sum.ts";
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
}

/** The same for one call. */
interface Look {
  shown: Shown;
  isFresh: boolean;
}

const START: Position = { steps: 0, userTurns: 0, characters: 0, calls: 0, utterances: 0 };

/** A worker's copy of one session's history, in the form that strategies see. */
export class Mirror {
  revision = 0;
  private readonly positions: Position[] = [];
  private readonly calls: ToolCall[] = [];
  private readonly utterances: Utterance[] = [];
  private readonly callsById = new Map<string, { readonly call: ToolCall; readonly look: Look }>();
  private readonly present: Present = { end: START };
  private fresh: readonly Look[] = [];

  get characters(): number {
    return this.present.end.characters;
  }

  call(id: string): ToolCall | undefined {
    return this.callsById.get(id)?.call;
  }

  update({ revision, keep, append }: MirrorTask): MessageTokens[] {
    this.keep(keep);
    this.revision = revision + 1;
    return append.map((message) => this.append(message));
  }

  private keep(count: number): void {
    this.positions.length = count;
    const end = (this.present.end = this.positions.at(-1) ?? START);
    this.utterances.length = end.utterances;
    for (const { id } of this.calls.splice(end.calls)) this.callsById.delete(id);
  }

  private append(message: MirroredMessage): MessageTokens {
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
      const counts = tokens.calls[index]!;
      const look = { shown: deepFreeze(shownAfter(undefined, counts.result)), isFresh: false };
      const call = new MirroredToolCall(data, counts, position, present, look);
      this.calls.push(call);
      this.callsById.set(call.id, { call, look });
    }
    this.positions.push((present.end = position));
    return tokens;
  }

  /** Returns a source of snapshots. Each has its own lists, as a frozen list is slow to read on Bun. */
  show({ moment, fresh, shown }: Pick<ProposeTask, "moment" | "fresh" | "shown">): () => Snapshot {
    for (const look of this.fresh) look.isFresh = false;
    this.fresh = fresh.flatMap((id) => this.callsById.get(id)?.look ?? []);
    for (const look of this.fresh) look.isFresh = true;
    for (const [id, now] of shown) {
      const look = this.callsById.get(id)?.look;
      if (look) look.shown = deepFreeze(now);
    }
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
  readonly #look: Look;
  #lines: readonly string[] | undefined;

  constructor(
    call: MirroredCall,
    tokens: MessageTokens["calls"][number],
    position: Position,
    present: Present,
    look: Look,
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
    this.#look = look;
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
    return this.#look.isFresh;
  }

  get shown(): Shown {
    return this.#look.shown;
  }
}
