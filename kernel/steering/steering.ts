import type { Conversation } from "../conversation/conversation.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { isManual, runsStrategies, type Visit } from "../request/visit.ts";
import { estimateTokens } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";
import { NEXT_PROMPT_ID, store, type Access } from "./access.ts";
import { selectCalls, sentTokens } from "./handles.ts";
import { OrderForm, type Receipt } from "./orders.ts";
import { pin, unpin, type Pinning, type Unpinning } from "./pins.ts";

/** About what the marker of a removed result takes. */
const MARKER_TOKENS = 30;

/** Where an order of the model's comes from. */
export interface Origin {
  /** The message that holds the tool call. Undoing it undoes the order. */
  readonly messageId: string;
  /** True when the user asked for it now, whatever the cache costs. */
  readonly isUrgent: boolean;
}

/** One note, and the ids of the results that it stands for. */
export interface Extraction {
  readonly ids: readonly string[];
  readonly note: string;
}

/**
 * What the model and the user can ask for. Each method stores the wish, and the next requests carry it
 * out. Each rejects, with a message for whoever asked, if it changed nothing because of a fault.
 */
export class Steering {
  constructor(private readonly access: Access) {}

  discard(conversation: Conversation, ids: readonly string[], origin: Origin): Promise<Receipt> {
    const { messageId: basis, isUrgent } = origin;
    return this.order(conversation, (form, visit) => {
      const { calls, skipped } = selectCalls(visit, ids);
      form.skip(skipped);
      for (const call of form.admit(calls, "discard"))
        form.add(call, { by: "discard", reason: "discarded", basis, isUrgent });
    });
  }

  extract(conversation: Conversation, extractions: readonly Extraction[], origin: Origin): Promise<Receipt> {
    return this.order(conversation, (form, visit) => {
      for (const extraction of extractions) addExtraction(form, visit, extraction, origin);
    });
  }

  /** Takes the last `count` calls, protected ones included, or those since the user's last message. */
  sweep(conversation: Conversation, count?: number): Promise<Receipt> {
    return this.order(conversation, (form, visit) => {
      const calls = count === undefined ? callsOfLastTurn(visit) : visit.history.calls.slice(-count);
      for (const call of form.admit(calls, "sweep"))
        form.add(call, { by: "sweep", reason: "swept by the user", isUrgent: true });
    });
  }

  /** Protects results for the rest of the session, and brings back those that are pruned. */
  pin(conversation: Conversation, ids: readonly string[] | "all"): Promise<Pinning> {
    return this.access.enter(conversation, (visit) => pin(visit, ids));
  }

  unpin(conversation: Conversation, ids: readonly string[] | "all"): Promise<Unpinning> {
    return this.access.enter(conversation, (visit) => unpin(visit, ids));
  }

  /** Without `manual`, it switches to the other mode. */
  setManual(
    conversation: Conversation,
    manual?: boolean,
  ): Promise<{ isManual: boolean; runsStrategies: boolean }> {
    return this.access.enter(conversation, async (visit) => {
      await store(visit, { manual: manual ?? !isManual(visit) });
      return { isManual: isManual(visit), runsStrategies: runsStrategies(visit) };
    });
  }

  private order(conversation: Conversation, fill: (form: OrderForm, visit: Visit) => void): Promise<Receipt> {
    return this.access.preview(conversation, (visit, preview) => {
      const form = new OrderForm(visit, preview);
      fill(form, visit);
      return form.place();
    });
  }
}

/**
 * The note takes the place of the largest result, if it fits there. The others refer to the tool call,
 * which holds the note too, is protected, and outlasts them whichever of them is restored.
 */
function addExtraction(form: OrderForm, visit: Visit, { ids, note }: Extraction, origin: Origin): void {
  const selection = selectCalls(visit, ids);
  form.skip(selection.skipped);
  const calls = form.admit(selection.calls, "extract");
  const sizeOf = (call: TrackedCall): number => sentTokens(visit, call);
  const noteTokens = estimateTokens(note);
  if (note.trim() === "") return form.refuse(calls, "the note is empty");
  if (noteTokens >= sum(calls, sizeOf)) return form.refuse(calls, "the note is larger than what it replaces");

  const largest = calls.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
  const terms = { by: "extract", basis: origin.messageId, isUrgent: origin.isUrgent } as const;
  for (const call of calls) {
    const holdsNote = call === largest && noteTokens + MARKER_TOKENS < sizeOf(call);
    form.add(
      call,
      holdsNote
        ? { ...terms, reason: "replaced by notes", summary: note }
        : { ...terms, reason: "folded into the extract notes" },
    );
  }
}

function callsOfLastTurn({ history }: Visit): TrackedCall[] {
  const { messages } = history;
  const prompt = messages.findLastIndex(
    ({ source }) => source.role === "user" && source.id !== NEXT_PROMPT_ID,
  );
  return messages.slice(prompt + 1).flatMap(({ calls }) => calls);
}
