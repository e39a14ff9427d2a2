import { dirname } from "node:path";
import { JsoncError, type JsoncDocument } from "./jsonc.ts";
import { readConfigFile } from "./read-file.ts";
import type { ConfigValues } from "./schema.ts";
import { validate } from "./validate.ts";
import { keyName } from "./wording.ts";

const MAX_ERRORS = 20;

export interface Layer {
  /** A file's path, or a name such as `plugin options`. */
  readonly source: string;
  /** Where its `strategyModules` are resolved from. */
  readonly folder: string;
  /** The valid settings that it gives, without defaults. */
  readonly values: ConfigValues;
  readonly errors: readonly string[];
  readonly notices: readonly string[];
}

/** Never throws: what is wrong with the values is in `errors`. */
export function layerOf(
  source: string,
  folder: string,
  written: unknown,
  lineOf?: JsoncDocument["lineOf"],
): Layer {
  try {
    const { values, faults, notices } = validate(written === undefined ? {} : written);
    const errors = faults
      .slice(0, MAX_ERRORS)
      .map((fault) => ({ ...fault, line: lineOf?.(fault.path) }))
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
      .map(({ line, path, problem }) =>
        [place(source, line), keyName(path), problem].filter(Boolean).join(": "),
      );
    if (faults.length > MAX_ERRORS) errors.push(`${source}: and ${faults.length - MAX_ERRORS} more errors`);
    return {
      source,
      folder,
      values,
      errors: [...new Set(errors)],
      notices: notices.map((notice) => `${source}: ${notice}`),
    };
  } catch (error) {
    return unreadable(source, folder, error);
  }
}

/** Never rejects: what is wrong with the file is in `errors`. */
export function readLayer(path: string): Promise<Layer> {
  return readConfigFile(path).then(
    (document) => layerOf(path, dirname(path), document?.values, document?.lineOf),
    (error: unknown) => unreadable(path, dirname(path), error),
  );
}

function unreadable(source: string, folder: string, error: unknown): Layer {
  const line = error instanceof JsoncError ? error.line : undefined;
  return { source, folder, values: {}, errors: [`${place(source, line)}: ${causeOf(error)}`], notices: [] };
}

function causeOf(error: unknown): string {
  if (error instanceof RangeError) return "the settings are nested too deeply";
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return "no such file, or a link to one that is gone";
  return code === "EACCES" ? "no permission to read this file" : message;
}

function place(source: string, line: number | undefined): string {
  return line === undefined ? source : `${source}:${line}`;
}
