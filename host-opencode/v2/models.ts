import type { Model, Prices } from "../../kernel/index.ts";
import { type Cost, toPrices } from "../neutral.ts";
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
const HOUR_MS = 3_600_000;
/** Claude charges this multiple of the input price for a write that lasts an hour. */
const HOUR_WRITE_PRICE = 2;

/** Copies prices and limits and nothing else: OpenCode's entry holds the API key. */
export function toModel(info: ModelInfo, compaction: CompactionConfig): Model {
  const { providerID, id, modelID = id, settings, cost, limit } = info;
  const lastsAnHour = settings?.cache?.ttl === "1h" && /claude/i.test(`${id} ${modelID}`);
  const pricesOf = (entry: Cost): Prices => ({
    ...toPrices(entry),
    ...(lastsAnHour && { cacheWrite: HOUR_WRITE_PRICE * entry.input }),
  });
  const base = cost.find(({ tier }) => !tier);
  const priced = {
    providerId: providerID,
    modelId: id,
    servedAs: modelID === id ? undefined : modelID,
    cacheLifetimeMs: lastsAnHour ? HOUR_MS : undefined,
    prices: base && pricesOf(base),
    tiers: cost.flatMap((entry) => (entry.tier ? { above: entry.tier.size, prices: pricesOf(entry) } : [])),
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
