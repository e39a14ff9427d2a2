import * as z from "zod";
import type { LoadedStrategy, LoadTask } from "../pool/protocol.ts";
import type { Strategy } from "../strategy-api.ts";

const API_VERSION = 1;

const strategySchema = z.object({
  name: z.string().regex(/^[A-Za-z][\w-]{0,59}$/),
  description: z.string(),
  optionsSchema: z.looseObject({ type: z.literal("object") }),
  enabledByDefault: z.boolean().optional(),
  follows: z.string().optional(),
  propose: z.function(),
});

const imported = new Map<string, Promise<Strategy>>();

/** Rejects with an error that names the cause. */
export function importStrategy(address: string): Promise<Strategy> {
  if (!imported.has(address)) imported.set(address, importDefault(address).then(checkStrategy));
  return imported.get(address)!;
}

async function importDefault(address: string): Promise<unknown> {
  if (process.versions.bun || !/\.[cm]?ts$/.test(address)) {
    return ((await import(address)) as { default?: unknown }).default;
  }
  const { createJiti } = await import("jiti");
  return createJiti(import.meta.url).import(address, { default: true });
}

export function checkStrategy(value: unknown): Strategy {
  const parsed = strategySchema.safeParse(value);
  if (!parsed.success)
    throw new Error(`its default export is not a strategy: ${z.prettifyError(parsed.error)}`);
  const strategy = value as Strategy;
  if (strategy.apiVersion !== API_VERSION) throw new Error(`it must declare apiVersion: ${API_VERSION}`);
  return strategy;
}

export async function loadStrategy({ address, sections }: LoadTask): Promise<LoadedStrategy> {
  const {
    name,
    description,
    optionsSchema,
    enabledByDefault = true,
    follows,
  } = await importStrategy(address);
  const own = Object.entries(sections[name] ?? {}).filter(
    ([key]) => !["enabled", "protectedTools"].includes(key),
  );
  const schema = z.fromJSONSchema({ additionalProperties: false, ...optionsSchema });
  const parsed = schema.safeParse(Object.fromEntries(own));
  return {
    name,
    description,
    enabledByDefault,
    follows,
    options: (parsed.data ?? {}) as Record<string, unknown>,
    optionProblems:
      parsed.error?.issues.map(({ path, message }) => ({ path: path.map(String), message })) ?? [],
  };
}
