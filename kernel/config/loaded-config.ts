import type { Layer } from "./layer.ts";
import { configSchema, type Config } from "./schema.ts";
import { merge, valueAt } from "./values.ts";

export interface LoadedConfig {
  /** Holds every valid value, also while the config is broken. */
  readonly config: Config;
  /** While there are any, the config is broken: it may have held protections, so nothing new is pruned. */
  readonly errors: readonly string[];
  readonly notices: readonly string[];
  /** The config folders, lowest priority first. They need not exist. */
  readonly folders: readonly string[];
  /** Lowest priority first. */
  readonly layers: readonly Layer[];
  /** The source that set a value, every source that added to a list or section, or `default`. */
  originOf(keyPath: readonly string[]): string;
}

export function combineLayers(layers: readonly Layer[], folders: readonly string[]): LoadedConfig {
  const merged = layers.map(({ values }): unknown => values).reduce(merge, {});
  return {
    config: configSchema.parse(merged),
    errors: layers.flatMap(({ errors }) => errors),
    notices: layers.flatMap(({ notices }) => notices),
    folders,
    layers,
    originOf(keyPath) {
      const sources = layers
        .filter(({ values }) => valueAt(values, keyPath) !== undefined)
        .map(({ source }) => source);
      const isJoint = typeof valueAt(merged, keyPath) === "object";
      return (isJoint ? sources.join(", ") : sources.at(-1)) || "default";
    },
  };
}
