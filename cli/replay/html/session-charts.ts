import { count, dollars, sum, tokenCount, type PruneNotice } from "../../../kernel/index.ts";
import type { Side, Step } from "../replayer.ts";
import type { Chart, Mark } from "./chart.ts";

/** The size of each request, and the bill so far. */
export function chartsOf(steps: readonly Step[]): Chart[] {
  const marks = steps.flatMap(marksOf);
  const sizes = (side: Side): number[] => steps.map((step) => step[side].tokens);
  const costs = (side: Side): number[] => {
    let total = 0;
    return steps.map((step) => (total += sum(step[side].bills, (bill) => bill.dollars)));
  };
  const chart = (title: string, values: typeof sizes, format: typeof tokenCount): Chart => ({
    title,
    without: values("without"),
    with: values("with"),
    marks,
    format,
  });
  return [chart("Context size in tokens", sizes, tokenCount), chart("Running input bill", costs, dollars)];
}

function marksOf(step: Step, request: number): Mark[] {
  const marks: Mark[] = [];
  const mark = (kind: Mark["kind"], note: string, side: Side = "with"): void =>
    void marks.push({ kind, request, side, note });
  if (step.with.cacheLoss) mark("cold", step.with.cacheLoss);
  for (const change of step.changes) {
    if (change.pruned.length > 0) mark("prune", describePrune(change));
    if (change.folds.length > 0) mark("fold", describeFolds(change));
  }
  for (const side of ["without", "with"] as const)
    if (step[side].compactions > 0) mark("compaction", `the host compacted, ${side} pruning`, side);
  return marks;
}

export function describePrune({ pruned, reason }: PruneNotice): string {
  const saved = sum(pruned, ({ tokens }) => tokens);
  return `${count(pruned.length, "result")} pruned (${tokenCount(saved)} tokens), because ${reason}`;
}

export function describeFolds({ folds, reason }: PruneNotice): string {
  const [steps, saved] = [sum(folds, (fold) => fold.steps), sum(folds, (fold) => fold.tokens)];
  return `${count(steps, "step")} folded (${tokenCount(saved)} tokens), because ${reason}`;
}
