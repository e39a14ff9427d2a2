import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { entriesForModel } from "../../../kernel/config/globs.ts";
import { ConfigSource } from "../../../kernel/config/config-source.ts";

const load = (values) => ConfigSource.of(values).current();

describe("settings", () => {
  it("has DCP's defaults", async () => {
    expect((await load(undefined)).config).toMatchObject({
      enabled: true,
      debug: false,
      pruneNotification: "detailed",
      protectedFilePatterns: [],
      turnProtection: { enabled: false, turns: 4 },
      commands: { enabled: true, protectedTools: [] },
      tools: {
        settings: { nudgeEnabled: true, nudgeFrequency: 10, protectedTools: [] },
        discard: { enabled: true },
        extract: { enabled: true, showDistillation: false },
      },
    });
  });

  it("prunes nothing in manual mode unless the user keeps the strategies on", async () => {
    const { config } = await load({ manualMode: { enabled: true } });
    expect(config.manualMode).toEqual({ enabled: true, automaticStrategies: false });
  });

  it("passes a strategy's own options through and leaves `enabled` to the strategy", async () => {
    const { config } = await load({ strategies: { mine: { depth: { max: 2 } } } });
    expect(config.strategies).toEqual({ mine: { depth: { max: 2 }, protectedTools: [] } });
  });

  it.each([150_000, "80%", "12.5%", "100%"])("takes %j as a limit", async (contextLimit) => {
    expect(await load({ contextLimit })).toMatchObject({ errors: [], config: { contextLimit } });
  });

  it.each([0, -1, 0.8, "80", "0%", "101%", null])("refuses %j as a limit", async (contextLimit) => {
    expect((await load({ contextLimit })).errors).toEqual([
      expect.stringContaining(
        'contextLimit: expected a number of tokens, or a share of the window such as "80%"',
      ),
    ]);
  });

  it("orders a model's entries from general to specific", () => {
    const table = {
      "router/anthropic/claude": "exact",
      "*/claude*": "family",
      "openai/*": "other",
      "*": "all",
    };
    expect(entriesForModel(table, { providerId: "router", modelId: "anthropic/claude" })).toEqual([
      "all",
      "family",
      "exact",
    ]);
  });
});

describe("faults", () => {
  it.each([
    [{ commands: null }, "commands: expected settings between { and }, found null"],
    [
      { pruneNotification: "on" },
      'pruneNotification: expected one of "off", "minimal", "detailed", found "on"',
    ],
    [
      { protectedFilePatterns: "*.env" },
      'protectedFilePatterns: expected a list, such as ["a", "b"], found "*.env"',
    ],
    [{ workers: { max: 0 } }, "workers.max: expected a whole number from 1 to 64, found 0"],
    [
      { turnProtection: { turns: Infinity } },
      "turnProtection.turns: expected a number from 0 up, found Infinity",
    ],
    [
      { tools: { settings: { nudgeFrequency: 0 } } },
      "tools.settings.nudgeFrequency: expected a number from 1 up, or Infinity, found 0",
    ],
    [
      { protectedFilePattern: [] },
      'protectedFilePattern: unknown key; did you mean "protectedFilePatterns"?',
    ],
    [{ turn_protection: {} }, 'turn_protection: unknown key; did you mean "turnProtection"?'],
    [{ cache: { "a/*": { lookbak: 1 } } }, 'cache["a/*"].lookbak: unknown key; did you mean "lookback"?'],
    [{ nudgeFrequency: 5 }, 'nudgeFrequency: unknown key; it belongs inside "tools" > "settings"'],
    [{ tools: { debug: true } }, "tools.debug: unknown key; it belongs inside the outermost { }"],
    [
      { compress: { protected_tools: [] } },
      'compress.protected_tools: unknown key; did you mean "protectedTools"?',
    ],
    [
      { compress: { permission: "no" } },
      'compress.permission: expected one of "allow", "ask", "deny", found "no"',
    ],
    [{ protectedTools: ["a", 1] }, "protectedTools[1]: expected text in double quotes, found 1"],
  ])("explains %j", async (values, message) => {
    expect((await load(values)).errors).toEqual([`config: ${message}`]);
  });

  it("refuses a pattern with too many alternatives, as a value and as a key", async () => {
    const glob = "{a,b}".repeat(9);
    const message = expect.stringContaining(
      "expected a pattern of at most 1000 characters and 256 alternatives",
    );
    expect((await load({ protectedFilePatterns: [glob], cache: { [glob]: {} } })).errors).toEqual([
      message,
      message,
    ]);
    expect((await load({ protectedFilePatterns: ["{a,b}".repeat(8)] })).errors).toEqual([]);
  });

  it("keeps every valid value beside the faults", async () => {
    const { config, errors } = await load({
      protectedFilePatterns: [1, "*.env", null, "*.key"],
      turnProtection: { enabled: true, turns: "six", typo: 1 },
    });
    expect(errors).toHaveLength(4);
    expect(config.protectedFilePatterns).toEqual(["*.env", "*.key"]);
    expect(config.turnProtection).toEqual({ enabled: true, turns: 4 });
  });

  it("puts no control character in a message", async () => {
    const { errors, notices } = await load({ "\x1b[2J": 1, debug: "\x9b2J", compress: { "\x1b[2J": 1 } });
    expect([...errors, ...notices]).toHaveLength(3);
    expect([...errors, ...notices].join("")).not.toMatch(/\p{Cc}/u);
  });

  it("gives a usable config for any input, and leaves the input and prototypes alone", async () => {
    const key = fc.constantFrom(
      ...["tools", "settings", "strategies", "pruneTool", "compress", "commands", "cache", "modelLimits"],
      ...["enabled", "protectedTools", "permission", "turnProtection", "__proto__", "constructor", "0"],
    );
    await fc.assert(
      fc.property(fc.anything({ key, maxDepth: 4 }), async (values) => {
        const before = fc.stringify(values);
        const { config, errors } = await load(values);
        expect(config.tools.settings.protectedTools.every((name) => typeof name === "string")).toBe(true);
        expect(errors.filter((error) => !/expected|unknown key|more errors/.test(error))).toEqual([]);
        expect(fc.stringify(values)).toBe(before);
        expect(Object.keys(Object.prototype)).toEqual([]);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("files written for DCP", () => {
  it("reads a full 1.2.7 file without a word", async () => {
    const settings = {
      enabled: true,
      debug: true,
      pruneNotification: "minimal",
      protectedFilePatterns: ["**/*.env"],
      turnProtection: { enabled: true, turns: 6 },
      commands: { enabled: false, protectedTools: ["a"] },
      tools: {
        settings: { nudgeEnabled: false, nudgeFrequency: Infinity, protectedTools: ["b"] },
        discard: { enabled: false },
        extract: { enabled: true, showDistillation: true },
      },
      strategies: {
        deduplication: { enabled: false, protectedTools: ["c"] },
        supersedeWrites: { enabled: true },
        purgeErrors: { enabled: true, turns: 2, protectedTools: ["d"] },
      },
    };
    const loaded = await load({ $schema: "dcp.schema.json", showUpdateToasts: true, ...settings });
    expect(loaded).toMatchObject({ errors: [], notices: [], config: settings });
  });

  it("maps 2.x", async () => {
    const loaded = await load({
      tools: {
        settings: { contextLimit: "70%", modelLimits: { "a/b": 50_000 } },
        prune: { permission: "deny" },
        distill: { permission: "allow", showDistillation: true },
        compress: { permission: "deny", showCompression: false },
      },
    });
    expect(loaded).toMatchObject({
      errors: [],
      notices: [
        "config: these DCP settings have no effect here: tools.compress.permission, tools.compress.showCompression",
      ],
      config: {
        contextLimit: "70%",
        modelLimits: { "a/b": 50_000 },
        tools: { discard: { enabled: false }, extract: { enabled: true, showDistillation: true } },
      },
    });
    expect(loaded.originOf(["contextLimit"])).toBe("config");
  });

  it("maps 3.x, with one notice for the rest", async () => {
    const loaded = await load({
      autoUpdate: false,
      experimental: { allowSubAgents: true, customPrompts: true },
      compress: {
        mode: "range",
        maxContextLimit: 90_000,
        modelMaxLimits: { "a/b": "60%" },
        nudgeFrequency: 5,
        protectedTools: ["mcp_*"],
      },
    });
    expect(loaded).toMatchObject({
      errors: [],
      notices: [
        "config: these DCP settings have no effect here: compress.mode, autoUpdate, experimental.customPrompts",
      ],
      config: {
        contextLimit: 90_000,
        modelLimits: { "a/b": "60%" },
        experimental: { allowSubAgents: true },
        tools: { settings: { nudgeFrequency: 5, protectedTools: ["mcp_*"] } },
      },
    });
  });

  it("does not run unasked a tool that the user wanted to approve", async () => {
    expect(await load({ compress: { permission: "ask" } })).toMatchObject({
      notices: ['config: compress.permission: dcp-kernel cannot ask, so this counts as "deny"'],
      config: { tools: { discard: { enabled: false }, extract: { enabled: false } } },
    });
  });

  it("maps retired keys", async () => {
    const { config, errors, notices } = await load({
      pruningSummary: "off",
      nudge_freq: 20,
      commands: false,
      protectedTools: ["a"],
      strategies: { onIdle: { enabled: true, protectedTools: ["b"] }, pruneTool: { enabled: false } },
    });
    expect(errors).toEqual([]);
    expect(notices).toEqual(["config: these DCP settings have no effect here: strategies.onIdle.enabled"]);
    expect(config.strategies).toEqual({});
    expect(config).toMatchObject({
      pruneNotification: "off",
      commands: { enabled: false },
      tools: { settings: { nudgeFrequency: 20, protectedTools: ["a", "b"] }, discard: { enabled: false } },
    });
  });

  it("maps the keys of the first releases", async () => {
    const first = { pruningMode: "auto", nudge_freq: 0, strategies: { onTool: ["deduplication"] } };
    expect(await load(first)).toMatchObject({
      errors: [],
      notices: ["config: these DCP settings have no effect here: pruningMode, strategies.onTool"],
      config: { tools: { settings: { nudgeFrequency: Infinity } } },
    });
  });

  it("maps the tools that were configured as strategies, and keeps the wider turn protection", async () => {
    const tool = (enabled, name, turnProtection) => ({
      enabled,
      protectedTools: [name],
      turnProtection,
      nudge: { enabled: false, frequency: 7 },
    });
    const { config, errors, notices } = await load({
      strategies: {
        pruneThinkingBlocks: { enabled: true },
        discardTool: tool(false, "a", { enabled: true, turns: 6 }),
        extractTool: { ...tool(true, "b", { enabled: false, turns: 4 }), showDistillation: true },
      },
    });
    expect({ errors, notices, strategies: config.strategies }).toEqual({
      errors: [],
      notices: ["config: these DCP settings have no effect here: strategies.pruneThinkingBlocks.enabled"],
      strategies: {},
    });
    expect(config.turnProtection).toEqual({ enabled: true, turns: 6 });
    expect(config.tools).toEqual({
      settings: { nudgeEnabled: false, nudgeFrequency: 7, protectedTools: ["a", "b"] },
      discard: { enabled: false },
      extract: { enabled: true, showDistillation: true },
    });
  });

  it("prefers our own key to DCP's name for it", async () => {
    const { config } = await load({ contextLimit: 1000, compress: { maxContextLimit: 2000 } });
    expect(config.contextLimit).toBe(1000);
  });
});
