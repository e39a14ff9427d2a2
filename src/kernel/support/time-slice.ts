import { setImmediate } from "node:timers/promises";

const SLICE_MS = 0.5;

/** Shares the host thread with its owner. There is one for the process, as there is one event loop. */
export const timeSlice = {
  start: 0,

  /** For a long loop, where even an idle `await` per item would count: `if (isOver) await giveWay()`. */
  get isOver(): boolean {
    return performance.now() - this.start > SLICE_MS;
  },

  /** Lets the event loop turn, if we have held it for a whole slice. */
  async giveWay(): Promise<void> {
    if (!this.isOver) return;
    await setImmediate();
    this.start = performance.now();
  },
};
