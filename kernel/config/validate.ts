import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { sortKeys, type AliasedValue } from "./dcp-versions.ts";
import { configSchema, type ConfigValues } from "./schema.ts";
import { isRecord } from "../support/objects.ts";
import { merge, nest, valueAt, without, type KeyPath } from "./values.ts";
import { keyName, nearestName, quote } from "./wording.ts";

export interface Fault {
  /** The key as the user wrote it. */
  readonly path: KeyPath;
  readonly problem: string;
}

export interface Validated {
  /** All that was valid, under our own key names. */
  readonly values: ConfigValues;
  readonly faults: readonly Fault[];
  readonly notices: readonly string[];
}

type Checked = Pick<Validated, "faults"> & { readonly valid?: unknown };

/** Checks one layer. A fault costs only the key or list item that has it. */
export function validate(written: unknown): Validated {
  if (!isRecord(written)) {
    const problem = `expected settings between { and }, found ${quote(written)}`;
    return { values: {}, faults: [{ path: [], problem }], notices: [] };
  }
  const { own, aliased, foreign } = sortKeys(written);
  const parts = [...aliased.map(checkAliased), check(own)];
  const asking = new Set(aliased.filter(({ value }) => value === "ask").map(({ theirs }) => keyName(theirs)));
  const notices = [...asking].map((key) => `${key}: dcp-kernel cannot ask, so this counts as "deny"`);
  if (foreign.length > 0)
    notices.unshift(`these DCP settings have no effect here: ${foreign.map(keyName).join(", ")}`);
  return {
    values: parts.map(({ valid }) => valid).reduce(merge, {}) as ConfigValues,
    faults: [...parts.flatMap(({ faults }) => faults), ...misspeltProtections(foreign)],
    notices,
  };
}

function check(values: unknown): Checked {
  const issues = configSchema.safeParse(values).error?.issues ?? [];
  const faults = issues.flatMap((issue) => explain(issue, values));
  const paths = faults.map(({ path }) => path);
  return { valid: without(values, paths), faults };
}

function checkAliased({ theirs, ours, value }: AliasedValue): Checked {
  const isPermission = theirs.at(-1) === "permission";
  if (isPermission && value !== "allow" && value !== "ask" && value !== "deny") {
    const problem = `expected one of "allow", "ask", "deny", found ${quote(value)}`;
    return { faults: [{ path: theirs, problem }] };
  }
  const { valid, faults } = check(nest(ours, isPermission ? value === "allow" : value));
  const asWritten = (path: KeyPath): KeyPath => [...theirs, ...path.slice(ours.length)];
  return { valid, faults: faults.map(({ path, problem }) => ({ path: asWritten(path), problem })) };
}

function explain(issue: z.core.$ZodIssue, values: unknown): Fault[] {
  const { path } = issue;
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownKey(path, key));
  if (issue.code === "invalid_key") return [{ path, problem: `expected ${issue.issues[0]?.message}` }];
  const wantsSection = issue.code === "invalid_type" && ["object", "record"].includes(issue.expected);
  const expected = wantsSection ? "settings between { and }" : issue.message;
  return [{ path, problem: `expected ${expected}, found ${quote(valueAt(values, path))}` }];
}

/** Stands for the free key of a table, such as a model's name. */
const ANY_KEY = "*";
const KNOWN_PATHS = pathsOf(configSchema, []);

function pathsOf(schema: z.core.$ZodType, path: string[]): string[][] {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return pathsOf(schema.unwrap(), path);
  if (schema instanceof z.ZodRecord) return pathsOf(schema.valueType, [...path, ANY_KEY]);
  if (!(schema instanceof z.ZodObject)) return [];
  return Object.entries<z.core.$ZodType>(schema.shape).flatMap(([key, inner]) => [
    [...path, key],
    ...pathsOf(inner, [...path, key]),
  ]);
}

/** Suggests the key's real place if it has just one, and otherwise the nearest key beside it. */
function unknownKey(section: KeyPath, key: string): Fault {
  const [place, ...others] = KNOWN_PATHS.filter((known) => known.at(-1) === key || known.join(".") === key);
  const siblings = KNOWN_PATHS.filter(
    (known) =>
      known.length === section.length + 1 &&
      section.every((part, index) => known[index] === part || known[index] === ANY_KEY),
  ).flatMap((known) => known.slice(-1));
  const advice =
    place && others.length === 0
      ? `it belongs inside ${place.slice(0, -1).map(quote).join(" > ") || "the outermost { }"}`
      : `did you mean ${quote(nearestName(key, siblings))}?`;
  return { path: [...section, key], problem: `unknown key; ${advice}` };
}

/** A key that is nearly `protectedTools` must not pass for one that has no effect. */
function misspeltProtections(paths: readonly KeyPath[]): Fault[] {
  return paths
    .filter((path) => distance(String(path.at(-1)).toLowerCase(), "protectedtools") <= 2)
    .map((path) => ({ path, problem: 'unknown key; did you mean "protectedTools"?' }));
}
