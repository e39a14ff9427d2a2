import type { Protocol } from "./request.ts";

export interface ModelSpec {
  protocol: Protocol;
  /** Makes this entry a nickname for another. */
  servedAs?: string;
  /** The provider reports zeros. */
  hidesUsage?: boolean;
  limit: { context: number; output: number; input?: number };
  /** Dollars per million tokens. */
  cost: { input: number; output: number; cacheRead: number; cacheWrite: number };
}

export const SONNET = "claude-sonnet-4-5";
/** Binds its thinking to the history before it. */
export const BOUND_OPUS = "claude-opus-5-5";
/** Speaks the OpenAI protocol. */
export const DEEPSEEK = "deepseek-v4-flash";
/** Speaks the OpenAI protocol and edits with patches. */
export const GPT = "gpt-5.6";

const limit = { context: 200_000, output: 8_000 };

const BUILT_IN: Record<string, ModelSpec> = {
  [SONNET]: {
    protocol: "anthropic",
    limit,
    cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
  },
  [BOUND_OPUS]: {
    protocol: "anthropic",
    limit,
    cost: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 },
  },
  [DEEPSEEK]: {
    protocol: "openai",
    limit,
    cost: { input: 0.14, output: 0.28, cacheRead: 0.0028, cacheWrite: 0 },
  },
  [GPT]: { protocol: "openai", limit, cost: { input: 2, output: 12, cacheRead: 0.2, cacheWrite: 2.5 } },
};

/** The built-in models plus `extra`, whose missing fields come from the model of that id or from Sonnet. */
export function catalog(extra: Record<string, Partial<ModelSpec>> = {}): Record<string, ModelSpec> {
  const added = Object.entries(extra).map(([id, spec]) => [
    id,
    { ...(BUILT_IN[id] ?? BUILT_IN[SONNET]), ...spec },
  ]);
  return { ...BUILT_IN, ...Object.fromEntries(added) };
}

export const providerOf = (spec: ModelSpec) => `mock-${spec.protocol}`;
