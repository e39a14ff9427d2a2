import { nameResult, selectCalls, type NamedResult, type Skip } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { Draft } from "../edits/draft.ts";
import { resultTokensAfter, stateOf, tokensSavedBy } from "../edits/edit.ts";
import type { Order } from "../ledger/ledger-state.ts";
import { evaluate } from "../pipeline/evaluate/evaluate.ts";
import { isShorter, withChange, type WaitingEdit } from "../pipeline/evaluate/waiting.ts";
import { preview } from "../pipeline/pipeline.ts";
import type { Request } from "../pipeline/read.ts";
import { repair } from "../pipeline/repair.ts";
import { inDollars } from "../planning/cache.ts";
import { NEXT_PROMPT_ID } from "../requests.ts";
import type { Session } from "../session.ts";
import { estimateTokens } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";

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

/** What became of a request to remove results. Each comes with what it saves against its original. */
export interface Receipt {
  /** These go with the next request. */
  readonly now: readonly NamedResult[];
  /** These wait for a later prune. */
  readonly later: readonly NamedResult[];
  readonly skipped: readonly Skip[];
  /** What the next request costs more, in uncached input tokens and in dollars. Negative if it costs less. */
  readonly rewrite: { readonly tokens: number; readonly dollars: number };
}

/** Ids, or a number of latest calls, protected ones included. By default, the calls since the user's last message. */
export type SweepScope = readonly string[] | number | undefined;

type Terms = Omit<Order, "handle">;

/** Collects the orders of one tool call or command, and places them together. */
export class OrderForm {
  private readonly wanted = new Map<TrackedCall, Terms>();
  private readonly skipped: Skip[] = [];
  private readonly draft: Draft;

  constructor(private readonly request: Request) {
    this.draft = repair(request);
  }

  discard(ids: readonly string[], { messageId: basis, isUrgent }: Origin): void {
    for (const call of this.admit(this.select(ids), "discard")) {
      this.wanted.set(call, { by: "discard", reason: "discarded", basis, isUrgent });
    }
  }

  /**
   * The note takes the place of the largest result, if it fits there. The others refer to the tool call,
   * which holds the note too, is protected, and outlasts them whichever of them is restored.
   */
  extract({ ids, note }: Extraction, { messageId: basis, isUrgent }: Origin): void {
    const calls = this.admit(this.select(ids), "extract");
    const sizeOf = (call: TrackedCall): number =>
      resultTokensAfter(this.draft.editOf(call), call.resultTokens);
    const noteTokens = estimateTokens(note);
    if (note.trim() === "") return this.refuse(calls, "the note is empty");
    if (noteTokens >= sum(calls, sizeOf))
      return this.refuse(calls, "the note is larger than what it replaces");

    const largest = calls.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
    for (const call of calls) {
      const holdsNote = call === largest && noteTokens + MARKER_TOKENS < sizeOf(call);
      const words = holdsNote
        ? { reason: "replaced by notes", summary: note }
        : { reason: "folded into the extract notes" };
      this.wanted.set(call, { by: "extract", basis, isUrgent, ...words });
    }
  }

  sweep(scope: SweepScope): void {
    for (const call of this.admit(this.callsIn(scope), "sweep")) {
      this.wanted.set(call, { by: "sweep", reason: "swept by the user", isUrgent: true });
    }
  }

  /** Stores the orders that save something. Rejects while the config is broken, or if they cannot be stored. */
  async place(session: Session): Promise<Receipt> {
    const orders = this.ordersWith(this.wanted);
    const scan = await preview(this.request, session, orders);
    if (scan.errors.length > 0)
      throw new Error(["Nothing is pruned until the config is mended:", ...scan.errors].join("\n"));
    const { waiting, going: batch, plan, before } = evaluate(this.request, scan, orders);
    const accepted = this.worthPlacing(waiting);
    // What the receipt promises for the next request must not depend on the planner's next opinion.
    const placed = new Map(
      accepted.map((edit) => [
        edit.call,
        { ...this.wanted.get(edit.call)!, isUrgent: edit.isUrgent || batch.has(edit) },
      ]),
    );
    if (placed.size > 0) session.ledger.commitOrThrow({ orders: this.ordersWith(placed) });

    const targets = this.draft.pointerTargets();
    for (const call of this.wanted.keys()) {
      if (!placed.has(call))
        this.refuse([call], targets.has(call.key) ? "a later result points to it" : "too little to save");
    }
    const name = ({ call, change }: WaitingEdit): NamedResult =>
      nameResult(call, before.scale * tokensSavedBy(withChange(this.draft, call, change)));
    return {
      now: accepted.filter((edit) => batch.has(edit)).map(name),
      later: accepted.filter((edit) => !batch.has(edit)).map(name),
      skipped: this.skipped,
      rewrite: {
        tokens: Math.round(plan.rewriteCost),
        dollars: inDollars(plan.rewriteCost, before.model, before.tokens),
      },
    };
  }

  private callsIn(scope: SweepScope): TrackedCall[] {
    const { messages, calls } = this.draft;
    if (scope !== undefined)
      return typeof scope === "number" ? this.request.history.lastCalls(scope) : this.select(scope);
    const prompt = messages.findLast(({ role, id }) => role === "user" && id !== NEXT_PROMPT_ID);
    return calls.filter(({ message }) => message.index > (prompt?.index ?? -1));
  }

  private select(ids: readonly string[]): TrackedCall[] {
    const { calls, skipped } = selectCalls(this.request.history, this.request.ledger.lastHandle, ids);
    for (const skip of skipped) this.skipped.push(skip);
    return calls;
  }

  /** The calls that may be ordered. The others are noted as skipped. */
  private admit(calls: readonly TrackedCall[], by: Order["by"]): TrackedCall[] {
    const { protection, fresh } = this.request;
    return calls.filter((call) => {
      const objection =
        (this.draft.isFolded(call.message) ? "folded already" : undefined) ??
        protection(call, { by, action: "remove" }) ??
        (stateOf(this.draft.changesOf(call)) === "removed" ? "already pruned" : undefined) ??
        (fresh.includes(call) ? "not sent to the model yet" : undefined);
      if (objection) this.refuse([call], objection);
      return !objection;
    });
  }

  private refuse(calls: readonly TrackedCall[], reason: string): void {
    for (const { handle } of calls) this.skipped.push({ id: handle, reason });
  }

  /** A result that only points to another saves nothing itself, but must go with it or be expanded. */
  private worthPlacing(waiting: readonly WaitingEdit[]): WaitingEdit[] {
    const { draft } = this;
    const ordered = waiting.filter(
      ({ call, change }) =>
        change.by === this.wanted.get(call)?.by && isShorter(draft, call, withChange(draft, call, change)),
    );
    const saving = new Set(ordered.filter(({ tokens }) => tokens > 0).map(({ call }) => call.key));
    return ordered.filter(({ call }) => [call.key, ...this.targetsOf(call)].some((key) => saving.has(key)));
  }

  private targetsOf(call: TrackedCall): string[] {
    return this.draft.changesOf(call).flatMap(({ pointer }) => pointer?.call ?? []);
  }

  /** A new order takes the place of an earlier one for the same result, and keeps its promise. */
  private ordersWith(added: ReadonlyMap<TrackedCall, Terms>): Order[] {
    const orders = new Map(this.request.ledger.orders.map((order) => [order.handle, order]));
    for (const [{ handle }, terms] of added) {
      orders.set(handle, {
        ...terms,
        handle,
        isUrgent: terms.isUrgent || orders.get(handle)?.isUrgent === true,
      });
    }
    return [...orders.values()];
  }
}
