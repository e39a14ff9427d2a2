import { LRUCache } from "lru-cache";
import { OPEN_SESSIONS } from "../limits.ts";
import type { Mirror } from "./mirror.ts";

const EVICTIONS_PER_COLLECTION = 10;

const bun = (globalThis as { Bun?: { gc(isFull: boolean): void } }).Bun;
let evictions = 0;

/** The sessions that this worker serves. */
export const mirrors = new LRUCache<string, Mirror>({
  ...OPEN_SESSIONS,
  // Left to itself, Bun lets hundreds of megabytes of old sessions gather in a worker before it frees them.
  disposeAfter(_mirror, _id, reason): void {
    if (reason === "evict" && ++evictions % EVICTIONS_PER_COLLECTION === 0) bun?.gc(true);
  },
});
