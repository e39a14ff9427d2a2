/** Operations on nested settings. None changes its input. */
import { isRecord } from "../support/objects.ts";

export type KeyPath = readonly PropertyKey[];
export type Section = Record<string, unknown>;

export function valueAt(value: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === "object" && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    value,
  );
}

/** `nest(["a", "b"], 1)` is `{ a: { b: 1 } }`. */
export function nest(path: KeyPath, value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

/** Leaves out the keys and list items at these paths. */
export function without(value: unknown, paths: readonly KeyPath[]): unknown {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return undefined;
  const below = new Map<string, KeyPath[]>();
  for (const [key, ...rest] of paths) {
    const group = below.get(String(key)) ?? [];
    below.set(String(key), group);
    group.push(rest);
  }
  const kept = Object.entries(value as Section)
    .map(([key, inner]) => [key, without(inner, below.get(key) ?? [])] as const)
    .filter(([, inner]) => inner !== undefined);
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

/** Sections merge by key, lists form a union, and anything else is overridden. */
export function merge(lower: unknown, higher: unknown): unknown {
  if (Array.isArray(lower) && Array.isArray(higher)) return [...new Set([lower, higher].flat())];
  if (!isRecord(lower) || !isRecord(higher)) return higher === undefined ? lower : higher;
  const keys = Object.keys({ ...lower, ...higher });
  return Object.fromEntries(keys.map((key) => [key, merge(valueAt(lower, [key]), valueAt(higher, [key]))]));
}
