import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import type { Fault } from "../config/validate.ts";
import { isSection, type Section } from "../config/values.ts";
import { nearestName, quote } from "../config/wording.ts";
import type { JsonSchema } from "../strategy-api.ts";
import { messageOf } from "../support/errors.ts";
import { expectedBy } from "./schema-wording.ts";

/** The kernel reads these keys of a strategy's section itself. */
export const COMMON_KEYS = ["enabled", "protectedTools"];

export interface OptionFault extends Fault {
  /** For an unknown key, the real one that is nearest to it. */
  readonly meant?: string | undefined;
}

export interface CheckedOptions {
  /** With defaults filled in. */
  readonly options: Section;
  /** Their paths start inside the strategy's section. */
  readonly faults: readonly OptionFault[];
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
  const closed = { additionalProperties: false, ...schema };
  try {
    const validate = ajv.compile(closed);
    validate(options);
    const errors = (validate.errors ?? []).filter(({ schemaPath }) => !/\/(any|one)Of\//.test(schemaPath));
    return { options, faults: errors.map(explain) };
  } catch (error) {
    throw new Error(`its optionsSchema is not a valid JSON Schema: ${messageOf(error)}`, { cause: error });
  } finally {
    ajv.removeSchema(closed);
  }
}

function explain(error: ErrorObject): OptionFault {
  const { keyword, instancePath, params, data, parentSchema = {} } = error;
  const path = instancePath.split("/").slice(1).map(toKey);
  const properties = isSection(parentSchema.properties) ? parentSchema.properties : {};
  if (keyword === "additionalProperties") {
    const key = String(params.additionalProperty);
    const meant = nearestName(key, [...Object.keys(properties), ...(path.length === 0 ? COMMON_KEYS : [])]);
    const advice = meant === undefined ? "" : `; did you mean ${quote(meant)}?`;
    return { path: [...path, key], problem: `unknown key${advice}`, meant };
  }
  if (keyword === "required") {
    const key = String(params.missingProperty);
    return { path: [...path, key], problem: `missing; expected ${expectedBy(properties[key]) ?? "a value"}` };
  }
  const expected = expectedBy(parentSchema, keyword);
  const rule = expected === undefined ? error.message : `expected ${expected}`;
  return { path, problem: `${rule}, found ${quote(data)}` };
}

/** One step of a JSON Pointer. */
function toKey(step: string): string | number {
  return /^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~");
}
