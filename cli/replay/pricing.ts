import type { Recording } from "../../host-shared/index.ts";
import { inputOf, usualCompactsAt, type Model, type ModelName, type Prices } from "../../kernel/index.ts";
import { PRESETS, type Preset, type PresetName } from "./presets.ts";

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
