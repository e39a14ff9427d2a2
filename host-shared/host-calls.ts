/** Calls to a host's API, which may fail or never answer. */
import { LRUCache } from "lru-cache";
import { within } from "../kernel/index.ts";

/** What a request can afford to wait. */
const LOOKUP_DEADLINE_MS = 2_000;
/** A command or a tool can wait longer, and a whole history takes longer. */
const DEADLINE_MS = 15_000;
const PAUSE_AFTER_FAILURE_MS = 30_000;
/** How many sessions each cache remembers. What falls out is looked up again. */
export const MAX_SESSIONS = 200;

export function inTime<T>(call: Promise<T>, deadlineMs = DEADLINE_MS): Promise<T> {
  return within(deadlineMs, call, `no answer came within ${deadlineMs / 1000} s`);
}

export type FailureListener = (error: unknown) => void;

/** Keeps a failing API from delaying every request: after a failure, that key is left alone for a while. */
export class Attempts {
  readonly #paused = new LRUCache<string, true>({ max: MAX_SESSIONS, ttl: PAUSE_AFTER_FAILURE_MS });

  constructor(private readonly onFailure: FailureListener) {}

  /** Never rejects. Undefined when the call fails, is late or is paused. */
  async run<T>(key: string, call: () => Promise<T>): Promise<T | undefined> {
    if (this.#paused.has(key)) return undefined;
    try {
      return await inTime(call(), LOOKUP_DEADLINE_MS);
    } catch (error) {
      this.#paused.set(key, true);
      this.onFailure(error);
      return undefined;
    }
  }
}

/** Asks the host once per key. An answer that comes too late for one request serves the next. */
export class Lookup<Key, Value extends object> {
  readonly #known = new LRUCache<string, Value>({ max: MAX_SESSIONS });
  readonly #attempts: Attempts;

  constructor(
    private readonly load: (key: Key) => Promise<Value>,
    onFailure: FailureListener,
  ) {
    this.#attempts = new Attempts(onFailure);
  }

  /** Never rejects. Undefined when the host cannot say. */
  async get(key: Key): Promise<Value | undefined> {
    const id = JSON.stringify(key);
    return this.#known.get(id) ?? this.#attempts.run(id, async () => this.set(key, await this.load(key)));
  }

  /** For what the host tells us unasked. */
  set(key: Key, value: Value): Value {
    this.#known.set(JSON.stringify(key), value);
    return value;
  }

  clear(): void {
    this.#known.clear();
  }
}
