import type { Model, Prices } from "../../kernel/index.ts";

export interface Preset extends Model {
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
