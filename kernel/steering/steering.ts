import type { Conversation } from "../conversation/conversation.ts";
import type { Requests } from "../requests.ts";
import { OrderForm, type Extraction, type Origin, type Receipt, type SweepScope } from "./orders.ts";
import { pin, unpin, type Pinning, type Unpinning } from "./pins.ts";

/**
 * What the model and the user can ask for. Each method stores the order, and the next requests carry it
 * out. Each rejects, with a message for whoever asked, if it changed nothing because of a fault.
 */
export class Steering {
  constructor(private readonly requests: Requests) {}

  discard(conversation: Conversation, ids: readonly string[], origin: Origin): Promise<Receipt> {
    return this.order(conversation, (form) => form.discard(ids, origin));
  }

  extract(conversation: Conversation, extractions: readonly Extraction[], origin: Origin): Promise<Receipt> {
    return this.order(conversation, (form) => extractions.forEach((each) => form.extract(each, origin)));
  }

  sweep(conversation: Conversation, scope?: SweepScope): Promise<Receipt> {
    return this.order(conversation, (form) => form.sweep(scope));
  }

  /**
   * Protects results for the rest of the session, and brings back those that are pruned or folded. `files` are
   * paths or globs, which also stand for the calls that are still to come.
   */
  pin(
    conversation: Conversation,
    ids: readonly string[] | "all",
    files: readonly string[] = [],
  ): Promise<Pinning> {
    return this.requests.openNext(conversation, (request, { ledger }) => pin(request, ledger, ids, files));
  }

  unpin(
    conversation: Conversation,
    ids: readonly string[] | "all",
    files: readonly string[] = [],
  ): Promise<Unpinning> {
    return this.requests.openNext(conversation, (request, { ledger }) => unpin(request, ledger, ids, files));
  }

  /** Without `manual`, it switches to the other mode. */
  setManual(
    conversation: Conversation,
    manual?: boolean,
  ): Promise<Record<"isManual" | "runsStrategies", boolean>> {
    return this.requests.openNext(conversation, (request, { ledger }) => {
      const isManual = manual ?? !request.isManual;
      ledger.commitOrThrow({ manual: isManual });
      return { isManual, runsStrategies: !isManual || request.config.manualMode.automaticStrategies };
    });
  }

  private order(conversation: Conversation, fill: (form: OrderForm) => void): Promise<Receipt> {
    return this.requests.openNext(conversation, (request, session) => {
      const form = new OrderForm(request);
      fill(form);
      return form.place(session);
    });
  }
}
