import { count, dollars, tokenCount, type PrunedCall } from "../../../kernel/index.ts";
import type { Step } from "../replayer.ts";
import { renderChart, type Mark } from "./chart.ts";
import { html, type Content, type Markup } from "./markup.ts";
import { renderTable } from "./table.ts";

type Side = "actual" | "baseline";

const LEGEND = html`<ul class="legend">
  <li class="without">Without pruning</li>
  <li class="with">With pruning</li>
  <li class="prune">Old results pruned</li>
  <li class="cold">Cache lost: expiry, compaction or another model</li>
</ul>`;

export function renderCharts(steps: readonly Step[]): Markup {
  const marks = steps.flatMap(marksOf);
  const sizes = (side: Side): number[] => steps.map(({ account }) => account[side].tokens);
  const costs = (side: Side): number[] => {
    let sum = 0;
    return steps.map(({ account }) => (sum += account[side].dollars));
  };
  const chart = (title: string, values: typeof sizes, format: typeof tokenCount): Markup =>
    renderChart({ title, without: values("baseline"), with: values("actual"), marks, format });
  return html`<div class="pair">
      ${chart("Context size in tokens", sizes, tokenCount)} ${chart("Running input bill", costs, dollars)}
    </div>
    ${LEGEND}`;
}

function marksOf({ cache, change }: Step, request: number): Mark[] {
  const marks: Mark[] = [];
  if (request > 0 && cache?.state === "cold") marks.push({ kind: "cold", request, note: cache.reason });
  if (change?.pruned.length) marks.push({ kind: "prune", request, note: describePrune(change) });
  return marks;
}

function describePrune({ pruned, reason }: NonNullable<Step["change"]>): string {
  const saved = pruned.reduce((sum, call) => sum + call.tokens, 0);
  return `${count(pruned.length, "result")} pruned (${tokenCount(saved)} tokens), because ${reason}`;
}

/** What went and why: one list for each prune, and one for the results that were shortened. */
export function renderChanges(steps: readonly Step[], isOpen: boolean): Markup {
  const prunes = steps.map(({ change }, request) =>
    change?.pruned.length
      ? callList(`Request ${request + 1}: ${describePrune(change)}`, change.pruned.map(callRow))
      : undefined,
  );
  const shortened = steps.flatMap(({ change }) => change?.shortened ?? []);
  const heading = `${count(shortened.length, "result")} shortened when first sent, which costs no cache`;
  const lists = [...prunes, shortened.length > 0 && callList(heading, shortened.map(callRow))].filter(
    Boolean,
  );
  return html`<details ${isOpen && "open"}>
    <summary>What went, and why</summary>
    ${lists.length > 0 ? lists : html`<p>Nothing was worth pruning.</p>`}
  </details>`;
}

function callRow({ handle, label, by, reason, tokens: saved }: PrunedCall): Content[] {
  return [`#${handle}`, html`<code>${label}</code>`, by, reason, tokenCount(saved)];
}

function callList(heading: string, rows: readonly Content[][]): Markup {
  const header = ["Result", "Call", "Strategy", "Reason", "Tokens"];
  return html`<details>
    <summary>${heading}</summary>
    ${renderTable({ header, rows }, "calls")}
  </details>`;
}
