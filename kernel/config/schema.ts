import * as z from "zod";
import { GLOB_LIMITS, isWithinLimits } from "./globs.ts";

// An `error` completes the sentence "expected ...".

const flag = z.boolean({ error: "true or false" });

function oneOf<const Values extends readonly string[]>(
  ...values: Values
): z.ZodEnum<z.util.ToEnum<Values[number]>> {
  return z.enum(values, { error: `one of ${values.map((value) => `"${value}"`).join(", ")}` });
}

function numberFrom(min: number): z.ZodNumber {
  return z.number({ error: `a number from ${min} up` }).min(min);
}

function wholeNumber(min: number, max: number): z.ZodInt {
  return z
    .int({ error: `a whole number from ${min} to ${max}` })
    .min(min)
    .max(max);
}

/** A group of settings that all have defaults. */
function section<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
): z.ZodPrefault<z.ZodObject<Shape, z.core.$strict>> {
  const object = z.strictObject(shape);
  return object.prefault({} as z.input<typeof object>).describe(description);
}

const text = z.string({ error: "text in double quotes" });

const glob = text.refine(isWithinLimits, { error: `a pattern of ${GLOB_LIMITS}` });

const globs = z.array(glob, { error: 'a list, such as ["a", "b"]' }).default([]);

const protectedTools = globs.describe(
  "Names or globs of tools whose calls are never pruned, in addition to the built-in list.",
);

const LIMIT = { error: 'a number of tokens, or a share of the window such as "80%"' };
const share = z.string().regex(/^(100(\.0+)?|[1-9]\d?(\.\d+)?)%$/, LIMIT) as z.ZodType<`${number}%`, string>;
const limit = z.union([z.int(LIMIT).positive(), share], LIMIT);

const FREQUENCY = { error: "a number from 1 up, or Infinity" };
const frequency = z.preprocess(
  (value) => (value === Infinity ? "Infinity" : value),
  z.union([z.number(FREQUENCY).min(1), z.literal("Infinity").transform(() => Infinity)], FREQUENCY),
);

const cacheRules = z.strictObject({
  enabled: flag.optional().describe("False if the provider has no prompt cache for this model."),
  lifetimeMinutes: numberFrom(0).optional().describe("Idle minutes after which the cache is gone."),
  lookback: numberFrom(0)
    .optional()
    .describe("How many positions back a cache hit can end. A deeper edit rewrites the whole history."),
  readPrice: numberFrom(0).optional().describe("Price of a cache read, as a multiple of the input price."),
  writePrice: numberFrom(0).optional().describe("Price of a cache write, as a multiple of the input price."),
  reasoning: oneOf("bound", "free")
    .optional()
    .describe('"bound" if an edit invalidates all reasoning after it, "free" if it does not.'),
});

/** The keys that every strategy has. Its other options are checked against its own schema. */
const strategySection = z.looseObject({
  enabled: flag.optional().describe("Whether the strategy runs."),
  protectedTools: globs.describe("Names or globs of tools that this strategy leaves alone."),
});

/** The one source of the config's types, defaults, validation and `dcp.schema.json`. */
export const configSchema = z.strictObject({
  enabled: flag.default(true).describe("False switches the plugin off."),
  debug: flag.default(false).describe("Logs each decision and its reason."),
  objective: oneOf("cost", "context")
    .default("cost")
    .describe('"cost" aims at the lowest bill, "context" at the smallest context whatever the cache costs.'),
  pruneNotification: oneOf("off", "minimal", "detailed")
    .default("detailed")
    .describe('"minimal" gives the count and the tokens saved; "detailed" adds each call and its reason.'),
  pruneNotificationType: oneOf("toast", "chat")
    .default("toast")
    .describe("Where notifications appear. Those in the chat wait until the session is idle."),
  protectedFilePatterns: globs.describe("Globs of files. A call that names such a file is never pruned."),
  turnProtection: section("Protection for recent calls.", {
    enabled: flag.default(false).describe("Protects recent calls."),
    turns: numberFrom(0).default(4).describe("Model steps for which a call counts as recent."),
  }),
  contextLimit: limit
    .optional()
    .describe(
      'Near this size, prune whatever the cache costs. Tokens, or a share of the window such as "80%".',
    ),
  modelLimits: z
    .record(glob, limit)
    .prefault({})
    .describe('Overrides contextLimit by model. A key is "provider/model" or a glob.'),
  cache: z
    .record(glob, cacheRules)
    .default({})
    .describe('Overrides the built-in cache rules by model. A key is "provider/model" or a glob.'),
  requestLimits: z
    .record(
      glob,
      z.strictObject({
        megabytes: numberFrom(0.1)
          .optional()
          .describe("The largest request that the provider takes. Default: 10."),
        attachments: numberFrom(1).optional().describe("The most images and documents in one. Default: 100."),
      }),
    )
    .default({})
    .describe('Limits on a request by model. A key is "provider/model" or a glob.'),
  manualMode: section("Pruning on request only.", {
    enabled: flag
      .default(false)
      .describe("Starts sessions in manual mode, which prunes nothing until asked."),
    automaticStrategies: flag.default(false).describe("Keeps the strategies running in manual mode."),
  }),
  commands: section("The /dcp command.", {
    enabled: flag.default(true).describe("Registers /dcp."),
    protectedTools,
  }),
  tools: section("The tools with which the model prunes.", {
    settings: section("Settings for both tools.", {
      nudgeEnabled: flag.default(true).describe("Reminds the model to prune when that would pay."),
      nudgeFrequency: frequency
        .prefault(10)
        .describe('The fewest tool calls between two reminders. "Infinity" means never.'),
      protectedTools,
    }),
    discard: section("The tool that removes results.", {
      enabled: flag.default(true).describe("Offers the model the discard tool."),
    }),
    extract: section("The tool that replaces results with the model's notes.", {
      enabled: flag.default(true).describe("Offers the model the extract tool."),
      showDistillation: flag.default(false).describe("Shows the model's notes in notifications."),
    }),
  }),
  strategies: z
    .record(z.string(), strategySection)
    .default({})
    .describe("Options for each strategy, by name."),
  strategyModules: z
    .array(text, { error: "a list of packages and paths" })
    .default([])
    .describe(
      "Packages and paths of more strategies, resolved from this file's folder. They run with your rights.",
    ),
  workers: section("The worker pool.", {
    max: wholeNumber(1, 64)
      .default(4)
      .describe("The most worker threads. More than one start only under load."),
    deadlineMs: wholeNumber(1, 600_000)
      .default(5000)
      .describe("Milliseconds after which a request goes out with the decisions already made."),
    strategyTimeoutMs: wholeNumber(1, 600_000)
      .default(1000)
      .describe("Milliseconds that one strategy may take for one request."),
  }),
  experimental: section("Settings that may change.", {
    allowSubAgents: flag.default(false).describe("Prunes subagent sessions too."),
  }),
});

/** The effective settings, defaults filled in. The `protectedTools` lists hold only what users wrote. */
export type Config = z.output<typeof configSchema>;

/** Valid settings as one layer gives them. */
export type ConfigValues = z.input<typeof configSchema>;
