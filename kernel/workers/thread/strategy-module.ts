import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { isRecord } from "../../support/objects.ts";
import { valueAt, type Section } from "../../config/values.ts";
import { keyName, quote } from "../../config/wording.ts";
import { checkOptions } from "../loading/options.ts";
import { isStrategyName, NAME_RULE } from "../loading/sections.ts";
import type { LoadedStrategy, LoadTask } from "../protocol.ts";
import type { Strategy } from "../../strategy-api.ts";
import { describeThrow, plainLine } from "./plain-text.ts";
import { stoppingTimers } from "./timers.ts";

/** Each version only adds to the one before. */
const API_VERSION = 2;

// An `error` completes the sentence "expected ...".
const strategySchema = z.object({
  name: z.string({ error: NAME_RULE }).refine(isStrategyName, { error: NAME_RULE }),
  description: z.string({ error: "a sentence" }),
  optionsSchema: z.looseObject(
    { type: z.literal("object", { error: '"object"' }) },
    { error: 'a JSON Schema, at least { type: "object" }' },
  ),
  enabledByDefault: z.boolean({ error: "true or false" }).optional(),
  follows: z.string({ error: "another strategy's name" }).optional(),
  runsAt: z
    .array(z.enum(["firstSend", "review"], { error: '"firstSend" or "review"' }), { error: "a list" })
    .min(1, { error: "at least one occasion" })
    .optional(),
  propose: z.custom<Strategy["propose"]>((value) => typeof value === "function", { error: "a function" }),
});

const imported = new Map<string, Promise<Strategy>>();

/** Rejects with an error that names the cause and the cure. */
export function importStrategy(address: string): Promise<Strategy> {
  return imported.getOrInsertComputed(address, () => importDefault(address).then(checkStrategy));
}

export async function loadStrategy({ address, sections }: LoadTask): Promise<LoadedStrategy> {
  const strategy = await importStrategy(address);
  const { name, description, optionsSchema, enabledByDefault = true, follows, runsAt } = strategy;
  const section = sections[name] ?? {};
  const { options, faults } = checkOptions(optionsSchema, section);
  const isOn = section.enabled ?? enabledByDefault;
  // A strategy that is off needs none of its required options.
  const matters = faults.filter(({ path }) => isOn || valueAt(section, path) !== undefined);
  const optionProblems = matters.map(({ path, problem }) => ({
    path: path.map(String),
    message: plainLine(`${keyName(["strategies", name, ...path])}: ${problem}`),
  }));
  const manner = { enabledByDefault, follows, runsAt };
  return { name, description: plainLine(description), ...manner, options, optionProblems };
}

/** A copy that the module cannot change afterwards. Throws for anything that is not a strategy. */
export function checkStrategy(value: unknown): Strategy {
  if (!isRecord(value) || !("apiVersion" in value || "propose" in value)) {
    throw new Error(
      "its default export is no strategy. Write: export default { apiVersion, name, description, optionsSchema, propose }",
    );
  }
  checkVersion(value);
  const { data, error } = strategySchema.safeParse(value);
  if (data) return { ...data, apiVersion: API_VERSION, propose: data.propose.bind(value) };
  const problems = error.issues.map(
    ({ path, message }) => `${keyName(path)}: expected ${message}, found ${quote(valueAt(value, path))}`,
  );
  throw new Error(`in its default export, ${plainLine(problems.join("; "))}`);
}

function checkVersion({ apiVersion }: Section): void {
  if (apiVersion === 1 || apiVersion === API_VERSION) return;
  throw new Error(
    typeof apiVersion === "number" && apiVersion > API_VERSION
      ? `it needs apiVersion ${apiVersion}, and this dcp-kernel has ${API_VERSION}. Update dcp-kernel, or use an older release of the strategy`
      : `its default export must declare apiVersion: 1 or ${API_VERSION}`,
  );
}

async function importDefault(address: string): Promise<unknown> {
  const module = await stoppingTimers(() => importModule(address)).catch((error: unknown) => {
    // The next try may find a dependency that has been installed since.
    imported.delete(address);
    throw new Error(`its import failed: ${describeThrow(error)}. Mend or reinstall it`, { cause: error });
  });
  // CommonJS exports the strategy itself, or, when compiled from a module, under a `default` of its own.
  const outer = valueAt(module, ["default"]) ?? module;
  return valueAt(outer, ["default"]) ?? outer;
}

/** Bun imports any module. Node needs help with TypeScript, and with `import` in a CommonJS folder. */
async function importModule(address: string): Promise<Section> {
  const filename = fileURLToPath(address);
  const { search: version } = new URL(address);
  if (process.versions.bun) return (await import(filename + version)) as Section;
  const isLoose = version !== "" && !address.includes("/node_modules/");
  if (!isLoose && !filename.endsWith("ts")) return (await import(address)) as Section;

  const { createJiti } = await import("jiti");
  const source = await readFile(filename, "utf8");
  const jiti = createJiti(import.meta.url, { interopDefault: false });
  return (await jiti.evalModule(source, { filename, async: true, forceTranspile: true })) as Section;
}
