import { isRecord } from "../../support/is-record.ts";
import type { Section } from "../../config/values.ts";
import { quote } from "../../config/wording.ts";

const TYPE_NAMES: Readonly<Record<string, string>> = {
  boolean: "true or false",
  string: "text in double quotes",
  number: "a number",
  integer: "a whole number",
  array: "a list",
  object: "settings between { and }",
  null: "null",
};

const WORDED_KEYWORDS = ["type", "enum", "const", "anyOf", "minimum", "maximum"];

/**
 * Completes "expected ..." for a JSON Schema, in the words that the config's own errors use. Gives
 * nothing if those words would not explain the keyword that failed.
 */
export function expectedBy(schema: unknown, keyword = "type"): string | undefined {
  if (!isRecord(schema) || !WORDED_KEYWORDS.includes(keyword)) return undefined;
  if ("const" in schema) return quote(schema.const);
  if (Array.isArray(schema.enum)) return `one of ${schema.enum.map(quote).join(", ")}`;
  const choices = Array.isArray(schema.anyOf)
    ? schema.anyOf.map((choice) => expectedBy(choice))
    : [schema.type].flat().map((type) => typeName(String(type), schema));
  return choices.includes(undefined) ? undefined : choices.join(", or ");
}

function typeName(type: string, { minimum, maximum }: Section): string | undefined {
  const name = TYPE_NAMES[type];
  if (type !== "number" && type !== "integer") return name;
  if (minimum === undefined) return maximum === undefined ? name : `${name} up to ${quote(maximum)}`;
  return `${name} from ${quote(minimum)} ${maximum === undefined ? "up" : `to ${quote(maximum)}`}`;
}
