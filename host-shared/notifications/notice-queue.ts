interface Delivery {
  readonly done: Promise<unknown>;
  isOvertaken: boolean;
}

/** Holds text for the transcript while a turn runs: a message added then would prolong the turn. */
export class NoticeQueue {
  /** A session is busy while it has an entry. */
  readonly #waiting = new Map<string, string[]>();
  readonly #underWay = new Map<string, Delivery>();

  constructor(private readonly deliver: (sessionId: string, text: string) => Promise<void>) {}

  isBusy(sessionId: string): boolean {
    return this.#waiting.has(sessionId);
  }

  markBusy(sessionId: string): void {
    if (!this.isBusy(sessionId)) this.#waiting.set(sessionId, []);
  }

  async markIdle(sessionId: string): Promise<void> {
    const texts = this.#waiting.get(sessionId) ?? [];
    this.forget(sessionId);
    if (texts.length > 0) await this.#send(sessionId, texts.join("\n\n"));
  }

  async post(sessionId: string, text: string): Promise<void> {
    const waiting = this.#waiting.get(sessionId);
    if (waiting) waiting.push(text);
    else await this.#send(sessionId, text);
  }

  /** A prompt has come. It waits until a notice that is on its way has either landed or been turned back. */
  async giveWay(sessionId: string): Promise<void> {
    const delivery = this.#underWay.get(sessionId);
    if (!delivery) return;
    delivery.isOvertaken = true;
    await delivery.done;
  }

  isOvertaken(sessionId: string): boolean {
    return this.#underWay.get(sessionId)?.isOvertaken ?? false;
  }

  forget(sessionId: string): void {
    this.#waiting.delete(sessionId);
  }

  async #send(sessionId: string, text: string): Promise<void> {
    const sending = this.deliver(sessionId, text);
    const delivery: Delivery = { done: sending.catch(() => undefined), isOvertaken: false };
    this.#underWay.set(sessionId, delivery);
    try {
      await sending;
    } catch (error) {
      if (!delivery.isOvertaken) throw error;
      this.#waiting.set(sessionId, [text, ...(this.#waiting.get(sessionId) ?? [])]);
    } finally {
      if (this.#underWay.get(sessionId) === delivery) this.#underWay.delete(sessionId);
    }
  }
}
