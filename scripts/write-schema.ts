/** Writes `dcp.schema.json`, or the file named as the argument, for editors to complete and check configs. */
import { writeFile } from "node:fs/promises";
import * as z from "zod";
import { configSchema } from "../kernel/config/schema.ts";
import type { Strategy } from "../kernel/strategy-api.ts";
import { BUILT_IN_STRATEGIES } from "../strategies/index.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
const strategies = schema.properties?.strategies as Schema;
const shared = (strategies.additionalProperties as Schema).properties as Record<string, Schema>;

/** In these two sections, as in DCP's other two lists, a protected tool is protected from everything. */
const DCP_LISTS = ["deduplication", "purgeErrors"];
const forEverything = (schema.properties?.commands as Schema).properties?.protectedTools as Schema;

function sectionOf({ name, description, optionsSchema, enabledByDefault = true, follows }: Strategy): Schema {
  const enabled = { ...shared.enabled, default: enabledByDefault };
  if (follows) enabled.description += ` Off by default while ${follows} is off.`;
  const protectedTools = DCP_LISTS.includes(name) ? forEverything : shared.protectedTools;
  return {
    ...optionsSchema,
    description,
    properties: { enabled, protectedTools, ...(optionsSchema.properties as Schema["properties"]) },
    additionalProperties: false,
  };
}

strategies.properties = {};
for (const address of BUILT_IN_STRATEGIES) {
  const { default: strategy } = (await import(address)) as { default: Strategy };
  strategies.properties[strategy.name] = sectionOf(strategy);
}

const published = {
  title: "dcp-kernel configuration",
  // VS Code reads these two.
  allowComments: true,
  allowTrailingCommas: true,
  ...schema,
  properties: {
    $schema: { type: "string", description: "Where editors find this schema." },
    ...schema.properties,
  },
};

await writeFile(
  process.argv[2] ?? new URL("../dcp.schema.json", import.meta.url),
  `${JSON.stringify(published, null, 2)}\n`,
);
