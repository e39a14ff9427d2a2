/** How figures and results are put into words, for the user and the model alike. */
import type { Skip } from "../../kernel/index.ts";

const MAX_RUNS = 12;
const MAX_ID_LENGTH = 20;

/** `950`, `12.3k`, `1.2M`. */
export function tokenCount(tokens: number): string {
  const size = Math.abs(tokens);
  if (size < 999.5) return String(Math.round(tokens));
  const [unit, suffix] = size < 999_950 ? [1e3, "k"] : [1e6, "M"];
  return `${Number((tokens / unit).toFixed(1))}${suffix}`;
}

export function tokensIn(items: readonly { readonly tokens: number }[]): number {
  return items.reduce((total, { tokens }) => total + tokens, 0);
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

/** One line per reason. */
export function describeSkips(skipped: readonly Skip[]): string[] {
  return [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const ids = skipped.filter((skip) => skip.reason === reason).map(({ id }) => id);
    const handles = handleList(ids.filter((id) => typeof id === "number"));
    const texts = ids
      .filter((id) => typeof id === "string")
      .map((id) => JSON.stringify(id.slice(0, MAX_ID_LENGTH)));
    return `Skipped ${[handles, shortList(texts)].filter(Boolean).join(", ")}: ${reason}.`;
  });
}

function shortList(items: readonly string[]): string {
  return items.length > MAX_RUNS ? `${items.slice(0, MAX_RUNS).join(", ")} and more` : items.join(", ");
}
