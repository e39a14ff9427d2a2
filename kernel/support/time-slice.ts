import { setImmediate } from "node:timers/promises";

const SLICE_MS = 0.5;
const STEPS_PER_LOOK = 16;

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

  /** A loop over a whole history. Reading the clock costs as much as a light step, so it does so rarely. */
  async each<Item>(items: readonly Item[], step: (item: Item, index: number) => void): Promise<void> {
    for (let index = 0; index < items.length; index++) {
      if (index % STEPS_PER_LOOK === 0 && this.isOver) await this.giveWay();
      step(items[index]!, index);
    }
  },

  /** Like `each`, and gives the results. An item that gives `undefined` is left out. */
  async collect<Item, Result>(
    items: readonly Item[],
    convert: (item: Item, index: number) => Result | undefined,
  ): Promise<Result[]> {
    const results: Result[] = [];
    await this.each(items, (item, index) => {
      const result = convert(item, index);
      if (result !== undefined) results.push(result);
    });
    return results;
  },

  async map<Item, Result>(
    items: readonly Item[],
    convert: (item: Item, index: number) => Result,
  ): Promise<Result[]> {
    const results: Result[] = [];
    await this.each(items, (item, index) => results.push(convert(item, index)));
    return results;
  },
};
