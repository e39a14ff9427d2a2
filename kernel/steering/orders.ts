import { stateOf } from "../edits/edit.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import { inDollars } from "../planning/cost.ts";
import type { Waiting } from "../request/candidates.ts";
import { isShorter, withChange } from "../request/offers.ts";
import { freshCalls, protectionOf, type Visit } from "../request/visit.ts";
import { store } from "./access.ts";
import { nameResult, type NamedResult, type Skip } from "./handles.ts";
import type { Preview } from "./preview.ts";

/** What became of a request to remove results. Each result comes with the tokens that it saves. */
export interface Receipt {
  /** These go with the next request. */
  readonly now: readonly NamedResult[];
  /** These wait for a later prune. */
  readonly later: readonly NamedResult[];
  readonly skipped: readonly Skip[];
  /** What the next request costs more, in uncached input tokens and in dollars. Negative if it costs less. */
  readonly rewrite: { readonly tokens: number; readonly dollars: number };
}

export type Terms = Omit<Order, "handle">;

/** Collects the orders of one tool call or command, and places them together. */
export class OrderForm {
  private readonly wanted = new Map<TrackedCall, Terms>();
  private readonly skipped: Skip[] = [];

  /** Throws while the config is broken. */
  constructor(
    private readonly visit: Visit,
    private readonly preview: Preview,
  ) {
    if (preview.errors.length > 0)
      throw new Error(["Nothing is pruned until the config is mended:", ...preview.errors].join("\n"));
  }

  /** The calls that may be ordered. The others are noted as skipped. */
  admit(calls: readonly TrackedCall[], by: Order["by"]): TrackedCall[] {
    const fresh = new Set(freshCalls(this.visit));
    return calls.filter((call) => {
      const objection =
        protectionOf(this.visit, call, { by, action: "remove" }) ??
        (stateOf(this.preview.edits.changesOf(call)) === "removed" ? "already pruned" : undefined) ??
        (fresh.has(call) ? "not sent to the model yet" : undefined);
      if (objection) this.refuse([call], objection);
      return !objection;
    });
  }

  add(call: TrackedCall, terms: Terms): void {
    this.wanted.set(call, terms);
  }

  skip(skips: readonly Skip[]): void {
    for (const skip of skips) this.skipped.push(skip);
  }

  refuse(calls: readonly TrackedCall[], reason: string): void {
    this.skip(calls.map((call) => ({ id: this.visit.ledger.handleOf(call), reason })));
  }

  /** Stores the orders that save something. Rejects if they cannot be stored. */
  async place(): Promise<Receipt> {
    const { visit, preview } = this;
    const { waiting, plan } = await preview.withOrders(this.ordersWith(this.wanted));
    const batch = new Set(plan.batch);
    const accepted = this.worthPlacing(waiting);
    // What the receipt promises for the next request must not depend on the planner's next opinion.
    const placed = new Map(
      accepted.map((candidate) => {
        const terms = this.wanted.get(candidate.call)!;
        return [candidate.call, { ...terms, isUrgent: candidate.isUrgent || batch.has(candidate) }];
      }),
    );
    if (placed.size > 0) await store(visit, { orders: this.ordersWith(placed) });
    this.refusePointless([...this.wanted.keys()].filter((call) => !placed.has(call)));

    const name = ({ call, tokens }: Waiting): NamedResult => nameResult(visit, call, tokens);
    const { model, tokens } = preview.outlook;
    return {
      now: accepted.filter((candidate) => batch.has(candidate)).map(name),
      later: accepted.filter((candidate) => !batch.has(candidate)).map(name),
      skipped: this.skipped,
      rewrite: { tokens: Math.round(plan.rewriteCost), dollars: inDollars(plan.rewriteCost, model, tokens) },
    };
  }

  /** A result that only points to another saves nothing itself, but must go with it or be expanded. */
  private worthPlacing(waiting: readonly Waiting[]): Waiting[] {
    const { edits } = this.preview;
    const ordered = waiting.filter(
      ({ call, change }) =>
        change.by === this.wanted.get(call)?.by && isShorter(edits, call, withChange(edits, call, change)),
    );
    const saving = new Set(ordered.filter(({ tokens }) => tokens > 0).map(({ call }) => call.key));
    return ordered.filter(({ call }) => [call.key, ...this.targetsOf(call)].some((key) => saving.has(key)));
  }

  private refusePointless(calls: readonly TrackedCall[]): void {
    const targets = new Set(this.visit.history.calls.flatMap((call) => this.targetsOf(call)));
    for (const call of calls)
      this.refuse([call], targets.has(call.key) ? "a later result points to it" : "too little to save");
  }

  private targetsOf(call: TrackedCall): string[] {
    return this.preview.edits.changesOf(call).flatMap(({ pointer }) => pointer?.call ?? []);
  }

  /** A new order takes the place of an earlier one for the same result, and keeps its promise. */
  private ordersWith(added: ReadonlyMap<TrackedCall, Terms>): Order[] {
    const { ledger } = this.visit;
    const orders = new Map(ledger.state.orders.map((order) => [order.handle, order]));
    for (const [call, terms] of added) {
      const handle = ledger.handleOf(call);
      const isUrgent = terms.isUrgent || orders.get(handle)?.isUrgent === true;
      orders.set(handle, { ...terms, handle, isUrgent });
    }
    return [...orders.values()];
  }
}
