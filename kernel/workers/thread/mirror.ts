import { shownAfter } from "../../edits/edit.ts";
import type { MirroredMessage, MirrorTask, ProposeTask } from "../protocol.ts";
import type { HistoryStep, Snapshot, ToolCall, Utterance } from "../../strategy-api.ts";
import { sum } from "../../support/sum.ts";
import { deepFreeze } from "../../support/objects.ts";
import {
  MirroredStep,
  MirroredToolCall,
  MirroredUtterance,
  type Look,
  type Position,
  type Present,
} from "./snapshot.ts";

interface Copy {
  readonly step: HistoryStep;
  readonly utterances: readonly Utterance[];
  readonly position: Position;
  /** Of the messages up to here. */
  readonly characters: number;
  readonly state: { isFolded: boolean };
}

const START: Position = { steps: 0, userTurns: 0 };

/** A worker's copy of one session's history, in the form that strategies see. */
export class Mirror {
  revision = 0;
  private readonly copies: Copy[] = [];
  private readonly callsById = new Map<string, { readonly call: ToolCall; readonly look: Look }>();
  private readonly present: Present = { end: START };
  private fresh: readonly Look[] = [];

  get characters(): number {
    return this.copies.at(-1)?.characters ?? 0;
  }

  get steps(): HistoryStep[] {
    return this.copies.map(({ step }) => step);
  }

  call(id: string): ToolCall | undefined {
    return this.callsById.get(id)?.call;
  }

  /** Gives the size of the text that it has dropped. */
  update({ revision, keep, append }: MirrorTask): number {
    const dropped = this.characters - (this.copies[keep - 1]?.characters ?? 0);
    for (const { step } of this.copies.splice(keep))
      for (const { id } of step.calls) this.callsById.delete(id);
    this.revision = revision + 1;
    for (const message of append) this.append(message);
    this.present.end = this.copies.at(-1)?.position ?? START;
    return dropped;
  }

  /** Returns a source of snapshots. Each has its own lists, as a frozen list is slow to read on Bun. */
  show({ moment, fresh, shown, folded, canFold }: ProposeTask): () => Snapshot {
    for (const look of this.fresh) look.isFresh = false;
    this.fresh = fresh.flatMap((id) => this.callsById.get(id)?.look ?? []);
    for (const look of this.fresh) look.isFresh = true;
    for (const [id, now] of shown) {
      const look = this.callsById.get(id)?.look;
      if (look) look.shown = deepFreeze(now);
    }
    const changes = new Map(folded);
    const calls: ToolCall[] = [];
    const messages: Utterance[] = [];
    for (const { step, utterances, state } of this.copies) {
      if (changes.size > 0) state.isFolded = changes.get(step.id) ?? state.isFolded;
      if (state.isFolded) continue;
      for (const call of step.calls) calls.push(call);
      for (const utterance of utterances) messages.push(utterance);
    }
    deepFreeze(moment.ordered);
    const steps = canFold ? this.steps : [];
    return () =>
      Object.freeze({ ...moment, calls: calls.slice(), messages: messages.slice(), steps: steps.slice() });
  }

  private append(message: MirroredMessage): void {
    const { present } = this;
    const { role, texts, steps, userTurns } = message;
    const position = { steps, userTurns };
    const calls = message.calls.map((data) => {
      const look = { shown: deepFreeze(shownAfter(undefined, data.tokens)), isFresh: false };
      const call = new MirroredToolCall(data, position, present, look);
      this.callsById.set(call.id, { call, look });
      return call;
    });
    const state = { isFolded: false };
    this.copies.push({
      step: new MirroredStep(message, calls, position, present, state),
      utterances: texts.map((text) => new MirroredUtterance(role, text, position, present)),
      position,
      characters: this.characters + sum(message.calls, ({ input, text }) => input.length + text.length),
      state,
    });
  }
}
