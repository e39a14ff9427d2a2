/** A strategy's timer would fire during some other task, where nobody could tell whose fault it was. */

function refuse(): never {
  throw new Error("propose must not start a timer");
}

export function withoutTimers<Result>(work: () => Result): Result {
  const before = [setTimeout, setInterval, setImmediate] as const;
  globalThis.setTimeout = globalThis.setInterval = globalThis.setImmediate = refuse as never;
  try {
    return work();
  } finally {
    [globalThis.setTimeout, globalThis.setInterval, globalThis.setImmediate] = before;
  }
}

/** Stops the timers that `work` leaves running. A worker does one thing at a time, so all are its own. */
export async function stoppingTimers<Result>(work: () => Promise<Result>): Promise<Result> {
  const before = { setTimeout, setInterval };
  const started: NodeJS.Timeout[] = [];
  const noting = <Start extends typeof setTimeout | typeof setInterval>(start: Start): Start =>
    new Proxy(start, {
      apply(target, self, args): NodeJS.Timeout {
        started.push(Reflect.apply(target, self, args) as NodeJS.Timeout);
        return started.at(-1)!;
      },
    });
  Object.assign(globalThis, { setTimeout: noting(setTimeout), setInterval: noting(setInterval) });
  try {
    return await work();
  } finally {
    Object.assign(globalThis, before);
    for (const timer of started) clearTimeout(timer);
  }
}
