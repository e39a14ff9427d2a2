import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import type { Fault } from "../../config/validate.ts";
import { isRecord } from "../../support/objects.ts";
import { valueAt, type KeyPath, type Section } from "../../config/values.ts";
import { keyName, nearestName, quote } from "../../config/wording.ts";
import type { JsonSchema } from "../../strategy-api.ts";
import { messageOf } from "../../support/errors.ts";
import { COMMON_KEYS, meantKey } from "./sections.ts";

export interface CheckedOptions {
  /** With defaults filled in. */
  readonly options: Section;
  /** Their paths start inside the strategy's section. */
  readonly faults: readonly Fault[];
}

const ajv = new Ajv2020({
  useDefaults: true,
  allErrors: true,
  verbose: true,
  strict: false,
  validateFormats: false,
  addUsedSchema: false,
  // Compiling the meta-schema would slow every worker's start, and a malformed keyword throws anyway.
  validateSchema: false,
  meta: false,
});

/** Checks a strategy's section of the config. Throws if the schema itself is malformed. */
export function checkOptions(schema: JsonSchema, section: Readonly<Section> = {}): CheckedOptions {
  const options = structuredClone<Section>(section);
  for (const key of COMMON_KEYS) delete options[key];
  // Even a schema that takes any key must not swallow a misspelt protection.
  const slips = Object.keys(options).filter((key) => !valueAt(schema, ["properties", key]) && meantKey(key));
  for (const key of slips) delete options[key];
  const faults = [
    ...slips.map((key) => unknownKey([key], meantKey(key), !COMMON_KEYS.includes(meantKey(key)!))),
    ...validate({ additionalProperties: false, ...schema }, options).map(explain),
  ];
  // A value can break several rules, and one message for it is enough.
  return { options, faults: [...new Map(faults.map((fault) => [keyName(fault.path), fault])).values()] };
}

/** Fills the defaults into `options`. */
function validate(schema: JsonSchema, options: Section): ErrorObject[] {
  try {
    const check = ajv.compile(schema);
    check(options);
    // Why each alternative failed says less than that all did.
    return (check.errors ?? []).filter(({ schemaPath }) => !/\/(any|one)Of\//.test(schemaPath));
  } catch (error) {
    throw new Error(`its optionsSchema is not a valid JSON Schema: ${messageOf(error)}`, { cause: error });
  } finally {
    ajv.removeSchema(schema);
  }
}

function explain(error: ErrorObject): Fault {
  const { keyword, instancePath, params, data, parentSchema = {} } = error;
  const path = instancePath.split("/").slice(1).map(toKey);
  const properties = isRecord(parentSchema.properties) ? parentSchema.properties : {};
  if (keyword === "additionalProperties") {
    const key = String(params.additionalProperty);
    return unknownKey([...path, key], nearestName(key, Object.keys(properties)));
  }
  if (keyword === "required") {
    const key = String(params.missingProperty);
    return { path: [...path, key], problem: `missing; expected ${expectedBy(properties[key]) ?? "a value"}` };
  }
  const expected = expectedBy(parentSchema, keyword);
  const rule = expected === undefined ? error.message : `expected ${expected}`;
  return { path, problem: `${rule}, found ${quote(data)}` };
}

function unknownKey(path: KeyPath, meant: string | undefined, isOutermost = false): Fault {
  const advice = `did you mean ${quote(meant)}${isOutermost ? ", inside the outermost { }" : ""}?`;
  return { path, problem: `unknown key; ${meant ? advice : "remove it"}` };
}

/** One step of a JSON Pointer. */
function toKey(step: string): string | number {
  return /^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~");
}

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
function expectedBy(schema: unknown, keyword = "type"): string | undefined {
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
