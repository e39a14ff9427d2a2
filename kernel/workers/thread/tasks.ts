/** What a worker does: the only place where texts are tokenized and strategies are imported and run. */
import type { StrategyOutcome, Task, Tasks } from "../protocol.ts";
import { messageOf } from "../../support/errors.ts";
import { deepFreeze } from "../../support/objects.ts";
import { Mirrors } from "./mirrors.ts";
import { runStrategy } from "./run-strategy.ts";
import { searchLines, searchSession } from "./search.ts";
import { importStrategy, loadStrategy } from "./strategy-module.ts";
import { countTokens } from "./tokenizer.ts";

const mirrors = new Mirrors();

export async function handle(task: Task): Promise<Tasks[keyof Tasks]["output"]> {
  switch (task.name) {
    case "load":
      return load(task);
    case "count":
      return task.input.map(countTokens);
    case "mirror":
      return mirrors.update(task.input) ? "done" : "lost";
    case "propose":
      return propose(task);
    case "search":
      Atomics.store(task.progress, 0, 1);
      return searchLines(task.input);
    case "searchSession":
      return searchSession(task.input, () => Atomics.add(task.progress, 0, 1));
  }
}

async function load({ input, progress }: Task<"load">): Promise<Tasks["load"]["output"]> {
  Atomics.store(progress, 0, -1);
  return loadStrategy(input).catch((error: unknown) => ({ problem: messageOf(error) }));
}

async function propose({ input, progress }: Task<"propose">): Promise<Tasks["propose"]["output"]> {
  const copy = mirrors.update(input);
  if (!copy) return "lost";
  const snapshot = copy.show(input);
  const outcomes: StrategyOutcome[] = [];
  for (const [position, { address, options }] of input.strategies.entries()) {
    Atomics.store(progress, 0, -(position + 1));
    try {
      const strategy = await importStrategy(address);
      Atomics.store(progress, 0, position + 1);
      outcomes.push({ proposals: runStrategy(strategy, deepFreeze(options), snapshot(), copy) });
    } catch (error) {
      outcomes.push({ failure: messageOf(error) });
    }
    // Promises that a strategy left behind settle on its own clock, not on the next one's.
    await new Promise((resolve) => process.nextTick(resolve));
  }
  Atomics.store(progress, 0, 0);
  return outcomes;
}
