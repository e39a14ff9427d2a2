import type { Recording } from "../../host-shared/index.ts";
import { inputOf, usualCompactsAt, type Model, type ModelName, type Prices } from "../../kernel/index.ts";

interface Preset extends Model {
  readonly prices: Prices;
  readonly inputLimit: number;
  /** The recorded models that `auto` bills at these prices. */
  readonly covers?: RegExp;
}

/** List prices from the model catalogue of OpenCode 1.19.5. The first preset that covers a model wins. */
export const PRESETS = {
  sonnet: {
    providerId: "anthropic",
    modelId: "claude-sonnet-4-5",
    prices: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
    inputLimit: 200_000,
  },
  opus: {
    providerId: "anthropic",
    modelId: "claude-opus-5-5",
    prices: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 },
    inputLimit: 1_000_000,
    covers: /opus-5[.-][1-9](?!\d)/i,
  },
  "opus-4": {
    providerId: "anthropic",
    modelId: "claude-opus-4-5",
    prices: { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
    inputLimit: 200_000,
    covers: /opus/i,
  },
  gpt: {
    providerId: "openai",
    modelId: "gpt-5.6",
    prices: { input: 4, output: 20, cacheRead: 0.4, cacheWrite: 5 },
    tiers: [{ above: 272_000, prices: { input: 8, output: 30, cacheRead: 0.8, cacheWrite: 10 } }],
    inputLimit: 922_000,
    covers: /gpt-\d/i,
  },
  deepseek: {
    providerId: "deepseek",
    modelId: "deepseek-flash",
    prices: { input: 0.15, output: 0.6, cacheRead: 0.003, cacheWrite: 0.15 },
    inputLimit: 1_048_576,
    covers: /deepseek/i,
  },
  nocache: {
    providerId: "cerebras",
    modelId: "gpt-oss-120b",
    prices: { input: 0.35, output: 0.75, cacheRead: 0.35, cacheWrite: 0.35 },
    inputLimit: 131_072,
  },
} as const satisfies Record<string, Preset>;

export type PresetName = keyof typeof PRESETS;

export interface PricingOptions {
  readonly prices: PresetName | "auto";
  readonly inputPrice?: number;
  readonly cacheReadPrice?: number;
  readonly cacheWritePrice?: number;
  readonly contextWindow?: number;
  readonly compactAt?: number;
}

export interface PricedModel extends Model {
  readonly preset: PresetName;
  readonly prices: Prices;
}

const LARGE_WINDOW = 1_000_000;

/** Gives the model that each request of a recording goes to. */
export function modelsFor(
  { messages }: Recording,
  options: PricingOptions,
): (recorded?: ModelName) => PricedModel {
  const isAuto = options.prices === "auto";
  const peak = messages.reduce((most, { usage }) => Math.max(most, usage ? inputOf(usage) : 0), 0);
  const hasCompacted = messages.slice(1).some(({ isSummary, isManual }) => isSummary && !isManual);

  /** A recording shows something of its host's limits, where it outgrew the preset's or was compacted. */
  function limitsOf(listed: number): Pick<Model, "inputLimit" | "compactsAt"> {
    const { contextWindow = listed } = options;
    if (!isAuto || options.contextWindow || peak === 0)
      return { inputLimit: contextWindow, compactsAt: usualCompactsAt(contextWindow) };
    const inputLimit = peak > listed ? Math.max(peak, LARGE_WINDOW) : listed;
    return { inputLimit, compactsAt: hasCompacted ? peak : Math.max(peak, usualCompactsAt(inputLimit)) };
  }

  return (recorded) => {
    const name = options.prices === "auto" ? presetCovering(recorded) : options.prices;
    const preset: Preset = PRESETS[name];
    const { providerId, modelId } = (isAuto && recorded) || preset;
    const prices = ownPrices(preset.prices, options);
    const tiers = prices.input === preset.prices.input ? preset.tiers : undefined;
    const { inputLimit, compactsAt } = limitsOf(preset.inputLimit);
    return {
      preset: name,
      providerId,
      modelId,
      prices,
      tiers,
      inputLimit,
      compactsAt: options.compactAt ?? compactsAt,
    };
  };
}

/** The `cache` section of the config that these options imply. */
export function cacheSettings({ prices }: PricingOptions): object {
  const { providerId, modelId } = PRESETS.nocache;
  return prices === "nocache" ? { [`${providerId}/${modelId}`]: { enabled: false } } : {};
}

function presetCovering(model: ModelName | undefined): PresetName {
  const presets = Object.entries(PRESETS) as [PresetName, Preset][];
  return presets.find(([, { covers }]) => model && covers?.test(model.modelId))?.[0] ?? "sonnet";
}

/** A cache price that is not given keeps its ratio to the input price. */
function ownPrices(list: Prices, options: PricingOptions): Prices {
  const { inputPrice: input = list.input, cacheReadPrice, cacheWritePrice } = options;
  const scaled = (price: number): number => Number(((price * input) / list.input).toPrecision(6));
  return {
    input,
    output: scaled(list.output),
    cacheRead: cacheReadPrice ?? scaled(list.cacheRead),
    cacheWrite: cacheWritePrice ?? scaled(list.cacheWrite),
  };
}
