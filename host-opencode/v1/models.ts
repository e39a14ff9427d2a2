import type { Model } from "../../kernel/index.ts";
import { toPrices } from "../neutral.ts";
import type { CompactionConfig, ModelInfo } from "./api.ts";

const MAX_OUTPUT_ALLOWANCE = 32_000;
const MAX_DEFAULT_RESERVE = 20_000;
/** From 4.5 on, Claude cuts its answer short at the end of the window instead of refusing the request. */
const NEEDS_NO_ROOM_FOR_OUTPUT = /claude-[a-z]+-(4[.-][5-9]|[5-9])(?!\d)/i;

/** Copies prices and limits and nothing else: OpenCode's entry may hold credentials. */
export function toModel(
  { providerID, id, api, cost, limit }: ModelInfo,
  compaction: CompactionConfig = {},
): Model {
  const over200K = cost?.experimentalOver200K
    ? [{ ...cost.experimentalOver200K, tier: { size: 200_000 } }]
    : [];
  const tiers = cost?.tiers?.length ? cost.tiers : over200K;
  const priced = {
    providerId: providerID,
    modelId: id,
    servedAs: api?.id === id ? undefined : api?.id,
    prices: cost && toPrices(cost),
    tiers: tiers.map((tier) => ({ above: tier.tier.size, prices: toPrices(tier) })),
  };
  if (!limit.context) return priced;

  const allowance = Math.min(limit.output || Infinity, MAX_OUTPUT_ALLOWANCE);
  const reserve = compaction.reserved ?? Math.min(allowance, MAX_DEFAULT_RESERVE);
  const threshold = limit.input ? limit.input - reserve : limit.context - allowance;
  return {
    ...priced,
    inputLimit:
      limit.input ||
      (threshold > 0 && !NEEDS_NO_ROOM_FOR_OUTPUT.test(api?.id ?? id) ? threshold : limit.context),
    compactsAt: compaction.auto !== false && threshold > 0 ? threshold : undefined,
  };
}
