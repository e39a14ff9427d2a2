import type { ModelName } from "../conversation/conversation.ts";
import { matchName } from "./globs.ts";

/**
 * The entries of `modelLimits` or `cache` that apply to a model, the most specific last: the more
 * characters a key spells out, the more specific it is, and an exact name beats every glob.
 */
export function entriesForModel<Value>(table: Readonly<Record<string, Value>>, model: ModelName): Value[] {
  const name = `${model.providerId}/${model.modelId}`;
  const specificity = (key: string): number =>
    key === name ? Infinity : key.replaceAll(/[*?]|\{.*\}/g, "").length;
  return Object.entries(table)
    .filter(([key]) => matchName(key)(name))
    .sort(([a], [b]) => specificity(a) - specificity(b))
    .map(([, value]) => value);
}
