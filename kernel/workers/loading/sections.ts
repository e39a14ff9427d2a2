/** Judges the config's `strategies` section against the strategies that are there. */
import { distance } from "fastest-levenshtein";
import type { LoadedConfig } from "../../config/config-source.ts";
import { keyName, quote } from "../../config/wording.ts";
import { isRecord } from "../../support/objects.ts";
import type { LoadedStrategy } from "../protocol.ts";

/** Up to this many slips, a name is taken for a misspelling of another. */
const NEAR = 2;
/** Edits are credited by name, so no strategy may pass for the model or the user. */
const RESERVED = ["discard", "extract", "sweep"];

/** Completes "expected ...". */
export const NAME_RULE =
  'up to 60 letters, digits, "-" and "_" that start with a letter, other than discard, extract and sweep';

export function isStrategyName(name: string): boolean {
  // Names are keys of plain objects, in the config and in statistics.
  return /^[A-Za-z][\w-]{0,59}$/.test(name) && !RESERVED.includes(name) && !(name in {});
}

/** Every section has these keys, and the kernel reads them itself. */
export const COMMON_KEYS = ["enabled", "protectedTools"];

/** The kernel's key that a user probably had in mind with an unknown one, if any. */
export function meantKey(unknown: string): string | undefined {
  const key = unknown.toLowerCase();
  if (key.startsWith("disable")) return "enabled";
  if (!key.includes("protect")) return COMMON_KEYS.find((each) => distance(key, each.toLowerCase()) <= NEAR);
  if (/file|path|pattern/.test(key)) return "protectedFilePatterns";
  return key.includes("turn") ? "turnProtection" : "protectedTools";
}

export interface Mistake {
  /** Absent for a section that may belong to a module which is not loaded, and has its own message. */
  readonly message: string | undefined;
  /** The strategies that the section is, or seems to be, meant for. */
  readonly stops: readonly string[];
  /** Tools that it tries to protect. Whom they were to be safe from is unclear, so it is everyone. */
  readonly protectedTools: readonly string[];
  /** It tries to protect files or turns, which no section can. So nothing new may be pruned. */
  readonly isError: boolean;
}

/** `missing` are the specifiers of modules that were asked for and are not loaded. */
export function findMistakes(
  strategies: readonly LoadedStrategy[],
  missing: readonly string[],
  loaded: LoadedConfig,
): Mistake[] {
  const names = strategies.map(({ name }) => name);
  const sections = loaded.config.strategies;
  const meantBy = (name: string): string[] =>
    names.includes(name) ? [name] : names.filter((each) => isSlipFor(letters(name), letters(each)));
  /** `unread` is the part of the config that the mistake keeps from taking effect. */
  const mistake = (name: string, unread: object, message: string | undefined): Mistake => {
    const attempts = protectionsIn(unread);
    return {
      message,
      stops: meantBy(name),
      protectedTools: attempts.flatMap(({ key, value }) => (key === "protectedTools" ? wordsIn(value) : [])),
      isError: message !== undefined && attempts.some(({ key }) => key !== "protectedTools"),
    };
  };

  const malformed = loaded.layers
    .flatMap(({ badSections }) => badSections)
    .map(({ name, entry, message }) => mistake(name, entry, message));
  const wrongOptions = strategies.flatMap(({ name, optionProblems }) =>
    optionProblems.map(({ path: [key = "", ...rest], message }) => {
      const origins = [[key, ...rest], []].map((path) => loaded.originOf(["strategies", name, ...path]));
      const unread = message.includes("unknown key") ? { [key]: sections[name]?.[key] } : {};
      return mistake(
        name,
        unread,
        `${origins.find((each) => each !== "default") ?? "dcp.jsonc"}: ${message}`,
      );
    }),
  );
  const strays = Object.entries(sections).flatMap(([name, section]) => {
    if (names.includes(name) || missing.some((each) => letters(each).includes(letters(name)))) return [];
    const [meant] = meantBy(name);
    const key = ["strategies", name];
    const advice = meant
      ? `did you mean ${quote(meant)}?`
      : `install it, or remove this section. There are: ${names.join(", ")}`;
    const message = `${loaded.originOf(key)}: ${keyName(key)}: no such strategy; ${advice}`;
    return mistake(name, { [name]: section }, meant || missing.length === 0 ? message : undefined);
  });
  return [...malformed, ...wrongOptions, ...strays];
}

/** The values, at any depth, whose key reads like that of a protection. */
function protectionsIn(section: object): { key: string; value: unknown }[] {
  return Object.entries(section).flatMap(([written, value]: [string, unknown]) => {
    const key = meantKey(written);
    return [
      ...(key && key !== "enabled" ? [{ key, value }] : []),
      ...(isRecord(value) ? protectionsIn(value) : []),
    ];
  });
}

/** Whatever may name a tool in `["a", "b"]`, `"a, b"` or `{ "a": true }`. */
function wordsIn(value: unknown): string[] {
  if (typeof value === "string") return value.match(/(\{[^{}]*\}|[^\s,])+/g) ?? [];
  return Array.isArray(value) ? value.flatMap(wordsIn) : Object.keys(isRecord(value) ? value : {});
}

/** `stael` for `stale`, and `dedup` for `deduplication`. */
function isSlipFor(written: string, name: string): boolean {
  const slips = written[0] === name[0] ? NEAR : 1;
  return distance(written, name) <= slips || (written.length > NEAR && name.startsWith(written));
}

/** Makes `testOutput` and `test-output` the same. */
function letters(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}
