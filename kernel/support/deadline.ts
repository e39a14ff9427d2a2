import { setImmediate } from "node:timers/promises";

export class DeadlineError extends Error {}

/** Rejects with a `DeadlineError` when time is up. The work itself goes on. */
export async function within<Result>(ms: number, work: Promise<Result>, complaint: string): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new DeadlineError(complaint)), Math.max(0, ms));
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

const SLICE_MS = 2;

/** For work that grows with the history, as when a session is opened: it lets the event loop turn in between. */
export async function inSlices<Item>(items: Iterable<Item>, step: (item: Item) => void): Promise<void> {
  let start = performance.now();
  for (const item of items) {
    step(item);
    if (performance.now() - start < SLICE_MS) continue;
    await setImmediate();
    start = performance.now();
  }
}
