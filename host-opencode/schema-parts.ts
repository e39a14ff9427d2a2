/** Pieces that the message formats of both OpenCode lines share. */
import * as z from "zod";
import { isRecord } from "../host-shared/json.ts";

export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number().optional(),
  cache: z.object({ read: z.number(), write: z.number() }),
});

export type Tokens = z.infer<typeof tokensSchema>;

export const argumentsSchema = z.record(z.string(), z.unknown());

type Tagged = z.ZodObject<{ type: z.ZodLiteral<string> }>;

/** A list whose items are told apart by `type`. Types that do not concern us are passed over. */
export function listOf<const Options extends readonly [Tagged, ...Tagged[]]>(
  options: Options,
): z.ZodType<z.infer<Options[number]>[]> {
  const known = new Set<unknown>(options.flatMap((option) => [...option.shape.type.values]));
  const isForeign = (item: unknown): boolean =>
    isRecord(item) && typeof item.type === "string" && !known.has(item.type);
  // Blanked and not removed, so that an error gives the index that the item has in the file.
  const item = z.preprocess(
    (value) => (isForeign(value) ? null : value),
    z.discriminatedUnion("type", options).nullable(),
  );
  return z.array(item).transform((items) => items.filter((each) => each !== null));
}
