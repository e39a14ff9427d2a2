import type { Model, Prices } from "../kernel/index.ts";
import type { ModelInfo, Settings } from "./api.ts";

const DEFAULT_RESERVE = 16_384;
/** Claude charges this multiple of the input price for a write to its long-lived cache. */
const LONG_WRITE_PRICE = 2;
const CLAUDE_APIS = ["anthropic-messages", "bedrock-converse-stream"];

/** Copies prices and limits and nothing else: pi's entry may hold a key among its headers. */
export function toModel(info: ModelInfo, { compaction }: Settings, env = process.env): Model {
  const { provider, id, cost, contextWindow, promptCache } = info;
  const longSeconds = env.PI_CACHE_RETENTION === "long" ? promptCache?.long : undefined;
  const isDearToKeep = longSeconds !== undefined && CLAUDE_APIS.includes(String(info.api));
  const toPrices = ({ input, output, cacheRead, cacheWrite }: Prices): Prices => ({
    input,
    output,
    cacheRead,
    cacheWrite: isDearToKeep ? LONG_WRITE_PRICE * input : cacheWrite,
  });
  const priced = {
    providerId: provider,
    modelId: id,
    prices: toPrices(cost),
    tiers: cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, prices: toPrices(tier) })),
    cacheLifetimeMs: longSeconds && longSeconds * 1000,
  };
  if (!(contextWindow > 0)) return priced;
  const reserve =
    compaction?.modelOverrides?.[`${provider}/${id}`]?.reserveTokens ??
    compaction?.reserveTokens ??
    DEFAULT_RESERVE;
  const compacts = compaction?.enabled !== false && reserve < contextWindow;
  // pi asks for less output as the window fills, so none of the window is set aside for it.
  return { ...priced, inputLimit: contextWindow, compactsAt: compacts ? contextWindow - reserve : undefined };
}
