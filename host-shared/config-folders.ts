/** Turns a host's short list of places into the kernel's config. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { ConfigFolder, ConfigSourceOptions } from "../kernel/index.ts";

export interface ConfigPlaces {
  /** The user's own folders, lowest priority first. An unset variable may stand among them. */
  readonly user: readonly [string, ...(string | undefined)[]];
  /** What a project's folder may be called, lowest priority first. */
  readonly project: readonly string[];
  /** How far the host goes with what it finds in this folder: the working directory, or one above it. */
  trustIn(folder: string): ConfigFolder["trust"];
}

export interface ConfigRequest {
  /** The working directory. */
  readonly directory: string;
  readonly pluginOptions?: unknown;
  /** A file that applies on top of everything. It must exist. */
  readonly file?: string | undefined;
}

export function configOptions(places: ConfigPlaces, request: ConfigRequest): ConfigSourceOptions {
  const { pluginOptions: values, file } = request;
  const directory = resolve(request.directory);
  const user = places.user.flatMap((path): ConfigFolder[] =>
    path ? [{ path: resolve(path), trust: "all" }] : [],
  );
  const trust = places.trustIn(directory);
  // Where the host reads none of a project's config, the options are the user's own. The modules that they
  // name must not come from the project either.
  const folder = trust === "protections" ? user[0]! : { path: directory, trust };
  return {
    folders() {
      const all = [...user, ...projectFolders(places, directory)];
      // A folder is read once, at its highest priority, and the user's own stays trusted.
      return all
        .filter(({ path }, index) => all.findLastIndex((other) => other.path === path) === index)
        .map((each) => user.find(({ path }) => path === each.path) ?? each);
    },
    ...(values != null && { given: { source: "plugin options", folder, values } }),
    file,
  };
}

/** Those of the nearest folder, at or above `directory`, that has any. */
function projectFolders(places: ConfigPlaces, directory: string): ConfigFolder[] {
  // With a slash at its end, the path of a file does not exist.
  const paths = places.project.map((name) => join(directory, name)).filter((path) => existsSync(`${path}/`));
  if (paths.length > 0) return paths.map((path) => ({ path, trust: places.trustIn(directory) }));
  return dirname(directory) === directory ? [] : projectFolders(places, dirname(directory));
}
