import { tokenCount, type CacheReading, type ContextReport } from "../../kernel/index.ts";
import { bar, paragraphs, resultTable, table } from "../text/layout.ts";
import { minutes, percent } from "../text/wording.ts";

const BAR_WIDTH = 30;
const PARTS = {
  system: "System",
  user: "User",
  assistant: "Assistant",
  reasoning: "Reasoning",
  tools: "Tools",
};

export function describeContext(report: ContextReport): string {
  const { total, isReported, parts, largest, next, withoutUs, inputLimit, compactsAt, cache } = report;
  const exact = (tokens: number): string => tokens.toLocaleString("en");
  const ofWindow = inputLimit ? `, ${percent(total, inputLimit)} of ${tokenCount(inputLimit)}` : "";
  const bars = Object.entries(PARTS).map(([part, name]) => {
    const tokens = parts[part as keyof typeof PARTS];
    return [name, bar(tokens / total, BAR_WIDTH), exact(tokens), percent(tokens, total)];
  });
  const outlook = [
    ["Next request", `about ${tokenCount(next)} tokens`],
    ["Without pruning", `about ${tokenCount(withoutUs)} tokens`],
    ["Compaction", compactsAt ? `in ${tokenCount(Math.max(0, compactsAt - next))} tokens` : "not automatic"],
    ["Cache", describeCache(cache)],
  ];
  return paragraphs(
    [`Context: ${exact(total)} tokens${ofWindow} (${isReported ? "provider's count" : "estimate"})`],
    table(bars, "llrr"),
    table(outlook),
    largest.length > 0 ? ["Largest results", ...resultTable(largest)] : [],
  );
}

function describeCache(cache: CacheReading): string {
  return cache.state === "warm"
    ? `warm for another ${minutes(cache.forMs)}`
    : `${cache.state}: ${cache.reason}`;
}
