import { count, tokenCount, type CacheReading, type ContextReport } from "../../kernel/index.ts";
import { bar, paragraphs, resultTable, table } from "../text/layout.ts";
import { minutes, percent } from "../text/wording.ts";

const BAR_WIDTH = 30;
const PARTS = {
  system: "System",
  user: "User",
  assistant: "Assistant",
  reasoning: "Reasoning",
  tools: "Tools",
  digest: "Digest",
};

export function describeContext(report: ContextReport): string {
  const { total, isReported, parts, largest, next, withoutUs, inputLimit, compactsAt, cache } = report;
  const { usersLimit, dearerFrom, foldedSteps, compactionsAvoided } = report;
  const exact = (tokens: number): string => tokens.toLocaleString("en");
  const ofWindow = inputLimit ? `, ${percent(total, inputLimit)} of ${tokenCount(inputLimit)}` : "";
  const bars = Object.entries(PARTS)
    .filter(([part]) => part !== "digest" || parts.digest > 0)
    .map(([part, name]) => {
      const tokens = parts[part as keyof typeof PARTS];
      return [name, bar(tokens / total, BAR_WIDTH), exact(tokens), percent(tokens, total)];
    });
  const against = (limit: number): string =>
    `${tokenCount(limit)} tokens (${tokenCount(Math.abs(limit - next))} ${next > limit ? "over" : "left"})`;
  const compaction = compactsAt ? `in ${tokenCount(Math.max(0, compactsAt - next))} tokens` : "not automatic";
  const outlook = [
    ["Next request", `about ${tokenCount(next)} tokens`],
    [foldedSteps > 0 ? "Whole history" : "Without pruning", `about ${tokenCount(withoutUs)} tokens`],
    ...(foldedSteps > 0 ? [["Folded", count(foldedSteps, "step")]] : []),
    ...(usersLimit ? [["Your context limit", against(usersLimit)]] : []),
    ...(dearerFrom ? [["Dearer prices from", against(dearerFrom)]] : []),
    ["Compaction", compaction + (compactionsAvoided > 0 ? ` (${compactionsAvoided} avoided so far)` : "")],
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
