/** Globs for the names of files, tools and models. */
import { expand } from "brace-expansion";
import picomatch from "picomatch";
import type { ModelName } from "../conversation/conversation.ts";

const MAX_LENGTH = 1000;
const MAX_ALTERNATIVES = 256;
export const GLOB_LIMITS = `at most ${MAX_LENGTH} characters and ${MAX_ALTERNATIVES} alternatives`;

/** Picomatch would read these as regular expression syntax, but they are ordinary in names: `app/(auth)`. */
const ORDINARY = /(?<!\\)[(){}|+"$]/g;
/** Put before glob and name, so that picomatch's rules for a leading `.` or `!` never apply. */
const LEAD = "_";
const PLAIN = { fastpaths: false, noextglob: true, posix: true, windows: false };

/** `*.{js,ts}` gives `*.js` and `*.ts`. Stops just past the limit. */
export function expandBraces(glob: string): string[] {
  return expand(glob, { max: MAX_ALTERNATIVES + 1 });
}

export function isWithinLimits(glob: string): boolean {
  return glob.length <= MAX_LENGTH && expandBraces(glob).length <= MAX_ALTERNATIVES;
}

/**
 * Matches one name without slashes against a glob without braces. Picomatch's single expression for
 * `*a*a*a*b` backtracks for minutes, so each star gets its own, which takes the shortest match.
 */
export function matchSegment(glob: string, ignoreCase: boolean): (name: string) => boolean {
  const pieces = glob
    .replaceAll(ORDINARY, "\\$&")
    .replaceAll(/\*+/g, "*")
    .split(/(?=\*)/);
  const flags = ignoreCase ? "i" : "";
  const expressions = pieces.map((piece, index) => {
    const { source } = picomatch.makeRe(LEAD + piece, { ...PLAIN, contains: index < pieces.length - 1 });
    return new RegExp(`^${source}`, flags);
  });
  return (name) =>
    expressions.every((expression) => {
      const match = expression.exec(LEAD + name);
      if (match) name = name.slice(match[0].length - LEAD.length);
      return match !== null;
    });
}

/** Matches a tool's or model's name, in any case. A model's name may hold slashes, which `*` crosses. */
export function matchName(glob: string): (name: string) => boolean {
  const flatten = (text: string): string => text.replaceAll("/", "\u2215");
  const choices = expandBraces(flatten(glob.trim())).map((choice) => matchSegment(choice, true));
  return (name) => name === glob || choices.some((matches) => matches(flatten(name)));
}

/**
 * The entries of `modelLimits` or `cache` that apply to a model, the most specific last: the more
 * characters a key spells out, the more specific it is, and an exact name beats every glob.
 */
export function entriesForModel<Value>(table: Readonly<Record<string, Value>>, model: ModelName): Value[] {
  const name = `${model.providerId}/${model.modelId}`;
  const specificity = (key: string): number =>
    key === name ? Infinity : key.replaceAll(/[*?]|\{.*\}/g, "").length;
  const entries = (): Value[] =>
    Object.entries(table)
      .filter(([key]) => matchName(key)(name))
      .sort(([a], [b]) => specificity(a) - specificity(b))
      .map(([, value]) => value);
  return knownEntries
    .getOrInsertComputed(table, () => new Map())
    .getOrInsertComputed(name, entries) as Value[];
}

/** Each request asks several times, and compiling a glob is slow. */
const knownEntries = new WeakMap<object, Map<string, unknown[]>>();
