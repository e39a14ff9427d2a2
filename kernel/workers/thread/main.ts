/** A worker's entry: the only place where texts are tokenized and strategies are imported and run. */
import type { StrategyOutcome, Task, Tasks } from "../protocol.ts";
import { messageOf } from "../../support/errors.ts";
import { deepFreeze } from "../../support/objects.ts";
import { Mirror } from "./mirror.ts";
import { Mirrors } from "./mirrors.ts";
import { runStrategy } from "./run-strategy.ts";
import { searchLines, searchSession } from "./search.ts";
import { silenceOutput } from "./silence.ts";
import { importStrategy, loadStrategy } from "./strategy-module.ts";

const mirrors = new Mirrors();

silenceOutput();

export default async function handle(task: Task): Promise<Tasks[keyof Tasks]["output"]> {
  switch (task.name) {
    case "load":
      return load(task);
    case "mirror":
      return mirror(task);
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

function mirror({ input }: Task<"mirror">): Tasks["mirror"]["output"] {
  const { id, revision, keep } = input;
  const copy = keep === 0 ? new Mirror() : mirrors.get(id);
  if (!copy || (keep > 0 && copy.revision !== revision)) return "lost";
  const counts = copy.update(input);
  mirrors.keep(id, copy);
  return counts;
}

async function propose({ input, progress }: Task<"propose">): Promise<Tasks["propose"]["output"]> {
  const copy = mirrors.get(input.id);
  if (copy?.revision !== input.revision) return "lost";
  const snapshot = copy.show(input);
  const outcomes: StrategyOutcome[] = [];
  for (const [position, { address, options }] of input.strategies.entries()) {
    Atomics.store(progress, 0, -(position + 1));
    try {
      const strategy = await importStrategy(address);
      Atomics.store(progress, 0, position + 1);
      outcomes.push({ json: JSON.stringify(runStrategy(strategy, deepFreeze(options), snapshot(), copy)) });
    } catch (error) {
      outcomes.push({ failure: messageOf(error) });
    }
    // Promises that a strategy left behind settle on its own clock, not on the next one's.
    await new Promise((resolve) => process.nextTick(resolve));
  }
  Atomics.store(progress, 0, 0);
  return outcomes;
}
