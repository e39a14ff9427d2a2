import { closest } from "fastest-levenshtein";
import { isRecord } from "../support/objects.ts";
import { excerpt } from "../support/wording.ts";
import type { KeyPath } from "./values.ts";

const MAX_QUOTED = 60;

/** A user's value, short and safe to print on a terminal. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "an object";
  if (typeof value !== "string") return String(value);
  const short = excerpt(value, 0, MAX_QUOTED);
  return JSON.stringify(short).replaceAll(
    /(?! )[\p{C}\p{Z}]/gu,
    (invisible) => `\\u${invisible.codePointAt(0)?.toString(16).padStart(4, "0")}`,
  );
}

/** A key path as JavaScript spells it: `cache["openai/*"].lookback`. */
export function keyName(path: KeyPath): string {
  const isWord = (key: PropertyKey): key is string => typeof key === "string" && /^[\w$-]{1,60}$/.test(key);
  return path.map((key, index) => (isWord(key) ? `${index ? "." : ""}${key}` : `[${quote(key)}]`)).join("");
}

/** The name that a misspelt one most likely means. */
export function nearestName(misspelt: string, names: readonly string[]): string | undefined {
  const lowered = names.map((name) => name.toLowerCase());
  return names[lowered.indexOf(closest(misspelt.slice(0, MAX_QUOTED).toLowerCase(), lowered))];
}
