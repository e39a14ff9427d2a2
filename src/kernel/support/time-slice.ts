import { setImmediate } from "node:timers/promises";

const SLICE_MS = 4;

/** Lets a long loop on the host thread give way to the event loop: `if (slice.isOver) await slice.next()`. */
export class TimeSlice {
  private start = performance.now();

  get isOver(): boolean {
    return performance.now() - this.start > SLICE_MS;
  }

  async next(): Promise<void> {
    await setImmediate();
    this.start = performance.now();
  }
}
