/** The objects that strategies see. They are frozen, and read what changes through getters. */
import type { HistoryStep, Shown, ToolCall, Utterance } from "../../strategy-api.ts";
import { sum } from "../../support/sum.ts";
import type { MirroredCall, MirroredMessage } from "../protocol.ts";
import { deepFreeze } from "../../support/objects.ts";

/** How far the conversation had come at the end of a message. */
export type Position = Pick<MirroredMessage, "steps" | "userTurns">;

/** What changes between requests, which the frozen objects of a snapshot read through their getters. */
export interface Present {
  end: Position;
}

/** The same for one call. */
export interface Look {
  shown: Shown;
  isFresh: boolean;
}

export class MirroredStep implements HistoryStep {
  readonly id: string;
  readonly role: HistoryStep["role"];
  readonly texts: readonly string[];
  readonly #wordTokens: number;
  readonly #position: Position;
  readonly #present: Present;
  readonly #state: { readonly isFolded: boolean };

  constructor(
    message: MirroredMessage,
    readonly calls: readonly ToolCall[],
    position: Position,
    present: Present,
    state: { readonly isFolded: boolean },
  ) {
    this.id = message.id;
    this.role = message.role;
    this.texts = message.texts;
    this.#wordTokens = message.wordTokens;
    this.#position = position;
    this.#present = present;
    this.#state = state;
    deepFreeze(this);
  }

  get tokens(): number {
    return this.#wordTokens + sum(this.calls, ({ inputTokens, shown }) => inputTokens + shown.tokens);
  }

  get age(): number {
    return this.#present.end.steps - this.#position.steps;
  }

  get userTurns(): number {
    return this.#present.end.userTurns - this.#position.userTurns;
  }

  get isFolded(): boolean {
    return this.#state.isFolded;
  }
}

export class MirroredUtterance implements Utterance {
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

export class MirroredToolCall implements ToolCall {
  readonly id: string;
  readonly handle: number;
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

  constructor(call: MirroredCall, position: Position, present: Present, look: Look) {
    this.id = call.id;
    this.handle = call.handle;
    this.tool = call.tool;
    this.input = JSON.parse(call.input) as ToolCall["input"];
    this.facts = call.facts;
    this.status = call.status;
    this.text = call.text;
    this.attachments = call.attachments;
    this.tokens = call.tokens;
    this.inputTokens = call.inputTokens;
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
