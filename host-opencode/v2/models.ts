import type { Model } from "../../kernel/index.ts";
import { toPrices } from "../neutral.ts";
import type { ModelInfo } from "./api.ts";

interface CompactionConfig {
  readonly auto?: unknown;
  /** Room to leave below the input limit: tokens, or a share such as `"20%"`. */
  readonly buffer?: unknown;
  /** OpenCode 1's name for it, which OpenCode 2 accepts. */
  readonly reserved?: unknown;
}

const DEFAULT_BUFFER_SHARE = 0.15;
const MIN_DEFAULT_BUFFER = 16_000;

/** Copies prices and limits and nothing else: OpenCode's entry holds the API key. */
export function toModel({ providerID, id, cost, limit }: ModelInfo, compaction: CompactionConfig): Model {
  const base = cost.find(({ tier }) => !tier);
  const priced = {
    providerId: providerID,
    modelId: id,
    prices: base && toPrices(base),
    tiers: cost.flatMap((entry) => (entry.tier ? { above: entry.tier.size, prices: toPrices(entry) } : [])),
  };
  const window = Math.min(limit.input || Infinity, limit.context || Infinity);
  if (window === Infinity) return priced;
  const compactsAt =
    compaction.auto === false
      ? undefined
      : window - bufferOf(window, compaction.buffer ?? compaction.reserved);
  // OpenCode 2 asks for less output as the window fills, so none of the window is set aside for it.
  return { ...priced, inputLimit: window, compactsAt };
}

function bufferOf(window: number, setting: unknown): number {
  const tokens = typeof setting === "string" ? Math.round((window * parseFloat(setting)) / 100) : setting;
  if (typeof tokens === "number" && tokens < window) return tokens;
  const least = window >= 2 * MIN_DEFAULT_BUFFER ? MIN_DEFAULT_BUFFER : 0;
  return Math.max(Math.floor(window * DEFAULT_BUFFER_SHARE), least);
}
