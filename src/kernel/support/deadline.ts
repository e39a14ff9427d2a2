export class DeadlineError extends Error {}

export class Deadline {
  private readonly end: number;

  constructor(private readonly budgetMs: number) {
    this.end = performance.now() + budgetMs;
  }

  /** Rejects with a `DeadlineError` when time is up. The work itself goes on. */
  async race<Result>(work: Promise<Result>): Promise<Result> {
    let timer: NodeJS.Timeout | undefined;
    const expiry = new Promise<never>((_, reject) => {
      const expire = (): void => reject(new DeadlineError(`the scan took more than ${this.budgetMs} ms`));
      timer = setTimeout(expire, Math.max(0, this.end - performance.now()));
    });
    try {
      return await Promise.race([work, expiry]);
    } finally {
      clearTimeout(timer);
    }
  }
}
