/** One source of settings: a file, or values that the host hands over. Nothing here throws. */
import { lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { isRecord } from "../support/objects.ts";
import { explorerFor } from "./explorer.ts";
import { JsoncError, parseJsonc, type JsoncDocument } from "./jsonc.ts";
import type { ConfigValues } from "./schema.ts";
import { validate } from "./validate.ts";
import { valueAt } from "./values.ts";
import { keyName } from "./wording.ts";

export const MAX_CONFIG_BYTES = 256 * 1024;
const MAX_ERRORS = 20;

export interface ConfigFolder {
  readonly path: string;
  /** What counts of it: all, all but its strategies, which are code, or only what it lists as protected. */
  readonly trust: "all" | "settings" | "protections";
}

export interface Layer {
  /** A file's path, or a name such as `plugin options`. */
  readonly source: string;
  /** Where its `strategyModules` are resolved from. */
  readonly folder: ConfigFolder;
  /** The valid settings that it gives, without defaults. */
  readonly values: ConfigValues;
  readonly errors: readonly string[];
  /** What is wrong under `strategies` is no error, since it stops only one strategy. */
  readonly badSections: readonly BadSection[];
  readonly notices: readonly string[];
}

interface BadSection {
  readonly name: string;
  /** The wrong key with its value, as written. */
  readonly entry: object;
  readonly message: string;
}

export function layerOf(source: string, folder: ConfigFolder, document: JsoncDocument): Layer {
  try {
    const { values: written = {}, lineOf } = document;
    const { values, faults, notices } = validate(written);
    const placed = faults
      .slice(0, MAX_ERRORS)
      .map((fault) => ({ ...fault, line: lineOf?.(fault.path) }))
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    const errors = new Set<string>();
    const badSections: BadSection[] = [];
    for (const { line, path, problem } of placed) {
      const message = [place(source, line), keyName(path), problem].filter(Boolean).join(": ");
      const [top, name, key] = path;
      if (top !== "strategies" || typeof name !== "string") errors.add(message);
      else badSections.push({ name, entry: { [key ?? name]: valueAt(written, path.slice(0, 3)) }, message });
    }
    if (faults.length > MAX_ERRORS) errors.add(`${source}: and ${faults.length - MAX_ERRORS} more errors`);
    return {
      source,
      folder,
      values: folder.trust === "protections" ? protectionsIn(values) : values,
      errors: [...errors],
      badSections,
      notices: notices.map((notice) => `${source}: ${notice}`),
    };
  } catch (error) {
    return unreadable(source, folder, error);
  }
}

/** Lists form a union, so these can only add protection. The modules stay to be named as not run. */
function protectionsIn(section: object): object {
  const entries = Object.entries(section).flatMap(([key, value]: [string, unknown]) => {
    const inner = isRecord(value) ? protectionsIn(value) : /^(protect|strategyModules)/.test(key) && value;
    return inner && Object.keys(inner).length > 0 ? [[key, inner] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** Reads the first of these files. */
export async function readLayer(folder: ConfigFolder, names: readonly string[]): Promise<Layer> {
  const [name = "", ...others] = names;
  const path = join(folder.path, name);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("this is not a file");
    if (stats.size > MAX_CONFIG_BYTES)
      throw new Error(`a config file may hold at most ${MAX_CONFIG_BYTES / 1024} KB`);
    const found = await explorerFor(name, readJsonc).load(path);
    if (!found) throw new Error("this is not a config file");
    const layer = layerOf(path, folder, (found.config ?? {}) as JsoncDocument);
    const unread = others.map(
      (other) => `${join(folder.path, other)}: not read, because ${name} is beside it`,
    );
    return { ...layer, notices: [...layer.notices, ...unread] };
  } catch (error) {
    return unreadable(path, folder, error);
  }
}

/** A byte-order mark says whether the file is UTF-16. Throws if it cannot be read or parsed. */
export function readJsonc(path: string): JsoncDocument {
  return parseJsonc(legacyHookDecode(readFileSync(path)));
}

/**
 * Differs after every change to a file, and is empty if there is none. Synchronous because it runs for
 * each request: it takes microseconds, less than a turn of the event loop.
 */
export function versionOf(path: string): string {
  try {
    // A link whose target is gone throws, rather than passing for an absent file.
    const stats = lstatSync(path, { throwIfNoEntry: false }) && statSync(path);
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
  } catch (error) {
    // A file that cannot be examined counts as found, so that reading it reports why.
    return (error as NodeJS.ErrnoException).code === "ENOTDIR" ? "" : "unreadable";
  }
}

function unreadable(source: string, folder: ConfigFolder, error: unknown): Layer {
  const message = `${place(source, error instanceof JsoncError ? error.line : undefined)}: ${causeOf(error)}`;
  return { source, folder, values: {}, errors: [message], badSections: [], notices: [] };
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
