import type { Model, Prices } from "../kernel/index.ts";
import type { ModelInfo, Settings } from "./api.ts";

const DEFAULT_RESERVE = 16_384;

/** Copies prices and limits and nothing else: pi's entry may hold a key among its headers. */
export function toModel({ provider, id, cost, contextWindow }: ModelInfo, { compaction }: Settings): Model {
  const priced = {
    providerId: provider,
    modelId: id,
    prices: toPrices(cost),
    tiers: cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, prices: toPrices(tier) })),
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

function toPrices({ input, output, cacheRead, cacheWrite }: Prices): Prices {
  return { input, output, cacheRead, cacheWrite };
}
