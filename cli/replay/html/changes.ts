import { count, tokenCount, type FoldedSteps, type PrunedCall } from "../../../kernel/index.ts";
import type { Step } from "../replayer.ts";
import { html, type Content, type Markup } from "./markup.ts";
import { describeFolds, describePrune } from "./session-charts.ts";
import { renderTable } from "./table.ts";

/** What went and why: one list for each fold and prune, and one for the results that were shortened. */
export function renderChanges(steps: readonly Step[], isOpen: boolean): Markup {
  const prunes = steps.flatMap(({ changes }, request) =>
    changes.flatMap((change) => [
      change.folds.length > 0 &&
        callList(`Request ${request + 1}: ${describeFolds(change)}`, change.folds.map(foldRow)),
      change.pruned.length > 0 &&
        callList(`Request ${request + 1}: ${describePrune(change)}`, change.pruned.map(callRow)),
    ]),
  );
  const shortened = steps.flatMap(({ changes }) => changes.flatMap((change) => change.shortened));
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

function foldRow({ steps, words, firstHandle, lastHandle, by, reason, tokens }: FoldedSteps): Content[] {
  const what = count(steps, "step") + (words > 0 ? ` and ${count(words, "old message")}` : "");
  return [lastHandle > 0 && `#${firstHandle}-${lastHandle}`, what, by, reason, tokenCount(tokens)];
}

function callList(heading: string, rows: readonly Content[][]): Markup {
  const header = ["Result", "Call", "Strategy", "Reason", "Tokens"];
  return html`<details>
    <summary>${heading}</summary>
    ${renderTable({ header, rows }, "calls")}
  </details>`;
}
