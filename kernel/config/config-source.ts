import { basename, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { layerOf, readLayer, versionOf, type ConfigFolder, type Layer } from "./layer.ts";
import { configSchema, type Config } from "./schema.ts";
import { merge, valueAt } from "./values.ts";

/** In one folder, the first of these that exists is read. */
const FILE_NAMES = ["dcp.jsonc", "dcp.json"];

export interface ConfigSourceOptions {
  /** Where the host keeps config, lowest priority first. Asked for each request; they need not exist. */
  readonly folders: () => readonly ConfigFolder[];
  /** Settings from elsewhere, such as a plugin's options. They apply on top of the folders. */
  readonly given?: { readonly source: string; readonly folder: ConfigFolder; readonly values: unknown };
  /** A file that applies on top of everything. It must exist. */
  readonly file?: string | undefined;
}

export interface LoadedConfig {
  /** Holds every valid value, also while the config is broken. */
  readonly config: Config;
  /** While there are any, the config is broken: it may have held protections, so nothing new is pruned. */
  readonly errors: readonly string[];
  readonly notices: readonly string[];
  /** Like the layers, lowest priority first. */
  readonly folders: readonly ConfigFolder[];
  readonly layers: readonly Layer[];
  /** The source that set a value, every source that added to a list or section, or `default`. */
  originOf(keyPath: readonly string[]): string;
}

/** The user's settings, kept up to date with the files that hold them. */
export class ConfigSource {
  readonly #options: ConfigSourceOptions;
  #latest: { readonly version: string; readonly loaded: Promise<LoadedConfig> } | undefined;

  constructor(options: ConfigSourceOptions) {
    this.#options = options;
  }

  /** Holds these settings, which have the keys of `dcp.jsonc`, and reads no file. */
  static of(values: unknown): ConfigSource {
    const folder = { path: process.cwd(), trust: "all" } as const;
    return new ConfigSource({ folders: () => [], given: { source: "config", folder, values } });
  }

  /** Never rejects. Gives the same object until a setting, an error or a notice changes. */
  async current(): Promise<LoadedConfig> {
    const { file } = this.#options;
    const folders = this.#options.folders();
    const files = folders.flatMap(({ path }) => FILE_NAMES.map((name) => join(path, name)));
    const version = JSON.stringify([folders, files.map(versionOf), file && versionOf(file)]);

    const latest = this.#latest;
    // A read can fail for a passing reason, so a broken config is read again.
    if (latest?.version === version && (await latest.loaded).errors.length === 0) return latest.loaded;
    this.#latest = { version, loaded: this.#load(folders, latest?.loaded) };
    return this.#latest.loaded;
  }

  async #load(folders: readonly ConfigFolder[], previous?: Promise<LoadedConfig>): Promise<LoadedConfig> {
    const { given, file } = this.#options;
    const layers: Layer[] = [];
    for (const folder of folders) {
      const names = FILE_NAMES.filter((name) => versionOf(join(folder.path, name)));
      if (names.length > 0) layers.push(await readLayer(folder, names));
    }
    if (given) layers.push(layerOf(given.source, given.folder, given));
    if (file !== undefined)
      layers.push(await readLayer({ path: dirname(resolve(file)), trust: "all" }, [basename(file)]));

    const before = await previous;
    const isSame = before && isDeepStrictEqual([before.layers, before.folders], [layers, folders]);
    return isSame ? before : combine(layers, folders);
  }
}

function combine(layers: readonly Layer[], folders: readonly ConfigFolder[]): LoadedConfig {
  const merged = layers.map(({ values }): unknown => values).reduce(merge, {});
  return {
    config: configSchema.parse(merged),
    errors: layers.flatMap(({ errors }) => errors),
    notices: layers.flatMap(({ notices }) => notices),
    folders,
    layers,
    originOf(keyPath) {
      const setting = layers.filter(({ values }) => valueAt(values, keyPath) !== undefined);
      const isJoint = typeof valueAt(merged, keyPath) === "object";
      return (isJoint ? setting : setting.slice(-1)).map(({ source }) => source).join(", ") || "default";
    },
  };
}
