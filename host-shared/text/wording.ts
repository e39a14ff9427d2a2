/** How figures and results are put into words, for the user and the model alike. */
import {
  excerpt,
  count,
  dollars,
  tokenCount,
  type FoldedSteps,
  type Skip,
  type Totals,
} from "../../kernel/index.ts";

const MAX_RUNS = 12;
const MAX_ID_LENGTH = 40;

export function tokensIn(items: readonly { readonly tokens: number }[]): number {
  return items.reduce((total, { tokens }) => total + tokens, 0);
}

/** `3 results, 12.3K tokens`, or with folds `20 steps and 3 results, 40K tokens`. */
export function amountOf(
  results: readonly { readonly tokens: number }[],
  folds: readonly FoldedSteps[] = [],
): string {
  const parts = [
    folds.length > 0 && stepsIn(folds),
    (results.length > 0 || folds.length === 0) && count(results.length, "result"),
  ];
  return `${parts.filter(Boolean).join(" and ")}, ${tokenCount(tokensIn([...results, ...folds]))} tokens`;
}

/** `20 steps`, or `20 steps and 2 old messages`. */
export function stepsIn(folds: readonly FoldedSteps[]): string {
  const total = (part: "steps" | "words"): number => folds.reduce((all, fold) => all + fold[part], 0);
  return (
    count(total("steps"), "step") + (total("words") > 0 ? ` and ${count(total("words"), "old message")}` : "")
  );
}

/** `#1-40`. Empty for a fold without calls. */
export function foldedHandles({ firstHandle, lastHandle }: FoldedSteps): string {
  if (lastHandle === 0) return "";
  return firstHandle === lastHandle ? `#${firstHandle}` : `#${firstHandle}-${lastHandle}`;
}

export function percent(part: number, whole: number): string {
  return whole > 0 ? `${Math.round((100 * part) / whole) || 0}%` : "-";
}

export function minutes(milliseconds: number): string {
  return `${Math.ceil(milliseconds / 60_000)} min`;
}

/** Net, and negative where pruning cost more than it saved. A model without prices saves no dollars. */
export function savingsOf({ actual, baseline }: Totals): Record<"tokens" | "bill" | "dollars", string> {
  return {
    tokens: tokenCount(baseline.tokens - actual.tokens),
    bill: percent(baseline.cost - actual.cost, baseline.cost),
    dollars: baseline.dollars > 0 ? dollars(baseline.dollars - actual.dollars) : "-",
  };
}

/** `#3, #5-9`. */
export function handleList(handles: readonly number[]): string {
  const runs: { first: number; last: number }[] = [];
  for (const handle of [...new Set(handles)].sort((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.last === handle - 1) run.last = handle;
    else runs.push({ first: handle, last: handle });
  }
  return shortList(runs.map(({ first, last }) => (first === last ? `#${first}` : `#${first}-${last}`)));
}

/** `manualMode.automaticStrategies` keeps the strategies running. */
export function manualTerms(runsStrategies: boolean): string {
  return runsStrategies
    ? "nothing is suggested, but the strategies still run"
    : "nothing is pruned or suggested until you ask";
}

/** One line per reason. */
export function describeSkips(skipped: readonly Skip[]): string[] {
  return [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const ids = skipped.filter((skip) => skip.reason === reason).map(({ id }) => id);
    const handles = handleList(ids.filter((id) => typeof id === "number"));
    const texts = ids
      .filter((id) => typeof id === "string")
      .map((id) => JSON.stringify(excerpt(id, 0, MAX_ID_LENGTH)));
    return `Skipped ${[handles, shortList(texts)].filter(Boolean).join(", ")}: ${reason}.`;
  });
}

function shortList(items: readonly string[]): string {
  return items.length > MAX_RUNS ? `${items.slice(0, MAX_RUNS).join(", ")} and more` : items.join(", ");
}
