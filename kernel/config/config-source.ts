import { basename, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { layerOf, readLayer, type Layer } from "./layer.ts";
import { combineLayers, type LoadedConfig } from "./loaded-config.ts";
import { configFilesIn, configFolders, findFile, type FoundFile } from "./locations.ts";

export interface ConfigSourceOptions {
  /** The working directory. The nearest `.opencode` at or above it is the project's layer. */
  readonly directory: string;
  readonly env?: NodeJS.ProcessEnv | undefined;
  /** Applied on top of the config folders. */
  readonly pluginOptions?: unknown;
  /** A file that applies on top of everything. It must exist. */
  readonly file?: string | undefined;
}

/** The user's settings, kept up to date with the files that hold them. */
export class ConfigSource {
  readonly #options: ConfigSourceOptions;
  #fixed: LoadedConfig | undefined;
  #latest: { readonly version: string; readonly loaded: Promise<LoadedConfig> } | undefined;

  constructor(options: ConfigSourceOptions) {
    this.#options = options;
  }

  /** A source that holds these values and reads no file. */
  static of(values: unknown): ConfigSource {
    const directory = process.cwd();
    const source = new ConfigSource({ directory });
    source.#fixed = combineLayers([layerOf("config", directory, values)], []);
    return source;
  }

  /** Never rejects. Gives the same object until a setting, an error or a notice changes. */
  async current(): Promise<LoadedConfig> {
    if (this.#fixed) return this.#fixed;
    const { directory, env = process.env, file } = this.#options;
    const folders = configFolders(directory, env);
    const files = folders.map(configFilesIn);
    const version = JSON.stringify([folders, files, file && findFile(file)]);

    const latest = this.#latest;
    if (latest?.version === version) {
      const loaded = await latest.loaded;
      // A read can fail for a passing reason, so a broken config is read again.
      if (loaded.errors.length === 0) return loaded;
    }
    this.#latest = { version, loaded: this.#load(folders, files, latest?.loaded) };
    return this.#latest.loaded;
  }

  async #load(
    folders: string[],
    files: FoundFile[][],
    previous?: Promise<LoadedConfig>,
  ): Promise<LoadedConfig> {
    const { directory, pluginOptions, file } = this.#options;
    const layers = (await Promise.all(files.map(readFirst))).flat();
    if (pluginOptions != null) layers.push(layerOf("plugin options", directory, pluginOptions));
    if (file !== undefined) layers.push(await readLayer(resolve(file)));

    const before = await previous;
    const isSame = before && isDeepStrictEqual([before.layers, before.folders], [layers, folders]);
    return isSame ? before : combineLayers(layers, folders);
  }
}

async function readFirst([first, ...shadowed]: FoundFile[]): Promise<Layer[]> {
  if (!first) return [];
  const layer = await readLayer(first.path);
  const notices = shadowed.map(
    ({ path }) => `${path}: not read, because ${basename(first.path)} is beside it`,
  );
  return [{ ...layer, notices: [...layer.notices, ...notices] }];
}
