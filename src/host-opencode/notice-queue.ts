/** Holds text for the transcript while a turn runs: a message added then would prolong the turn. */
export class NoticeQueue {
  /** A session is busy while it has an entry. */
  readonly #waiting = new Map<string, string[]>();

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
    if (texts.length > 0) await this.deliver(sessionId, texts.join("\n\n"));
  }

  async post(sessionId: string, text: string): Promise<void> {
    const waiting = this.#waiting.get(sessionId);
    if (waiting) waiting.push(text);
    else await this.deliver(sessionId, text);
  }

  forget(sessionId: string): void {
    this.#waiting.delete(sessionId);
  }
}
