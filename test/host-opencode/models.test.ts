import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { toModel as toModel1 } from "../../host-opencode/v1/models.ts";
import { hidesTool } from "../../host-opencode/v1/permissions.ts";
import { readHostSection } from "../../host-opencode/v2/host-config.ts";
import { toModel as toModel2 } from "../../host-opencode/v2/models.ts";
import { scratchFolder, writeFiles } from "../e2e/support/files.ts";

const NAME = { providerID: "p", id: "m", settings: { apiKey: "secret" } };
const LIMIT = { context: 200_000, output: 64_000 };
const COST = { input: 3, output: 15, cache: { read: 0.3, write: 3.75 } };
const DEARER = { ...COST, input: 6 };
const PRICES = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };

describe("OpenCode 1", () => {
  test.each([
    [LIMIT, {}, 168_000, 168_000],
    [{ ...LIMIT, output: 8000 }, {}, 192_000, 192_000],
    [{ ...LIMIT, input: 150_000 }, {}, 150_000, 130_000],
    [{ ...LIMIT, input: 150_000 }, { reserved: 5000 }, 150_000, 145_000],
    [LIMIT, { auto: false }, 168_000, undefined],
    [{ context: 0, output: 0 }, {}, undefined, undefined],
  ])("with limits %j and compaction %j", (limit, compaction, inputLimit, compactsAt) => {
    const model = toModel1({ ...NAME, limit }, compaction);
    expect([model.inputLimit, model.compactsAt]).toEqual([inputLimit, compactsAt]);
  });

  test.each([
    ["claude-sonnet-4-5", 200_000],
    ["anthropic/claude-opus-5.5", 200_000],
    ["claude-sonnet-4-20250514", 168_000],
    ["claude-3-7-sonnet", 168_000],
  ])("%s takes up to %i tokens of input", (id, inputLimit) => {
    expect(toModel1({ ...NAME, id, limit: LIMIT })).toMatchObject({ inputLimit, compactsAt: 168_000 });
  });

  test.each([
    [{ tiers: [{ ...DEARER, tier: { size: 272_000 } }], experimentalOver200K: DEARER }, 272_000],
    [{ experimentalOver200K: DEARER }, 200_000],
  ])("has prices and a tier from %j", (tiers, above) => {
    const model = toModel1({ ...NAME, limit: LIMIT, cost: { ...COST, ...tiers } });
    expect(model).toMatchObject({ prices: PRICES, tiers: [{ above, prices: { input: 6 } }] });
    expect(JSON.stringify(model)).not.toContain("secret");
  });

  test.each([
    [[["*", "*", "deny"]], true],
    [[["rec*", "*", "deny"]], true],
    [
      [
        ["*", "*", "deny"],
        ["recall", "*", "ask"],
      ],
      false,
    ],
    [[["recall", "17", "deny"]], false],
    [[["bash", "*", "deny"]], false],
  ])("with the rules %j, recall is hidden: %s", (rows, expected) => {
    const rules = rows.map(([permission, pattern, action]: any) => ({ permission, pattern, action }));
    expect(hidesTool(rules, "recall")).toBe(expected);
  });
});

describe("OpenCode 2", () => {
  test.each([
    [200_000, {}, 170_000],
    [40_000, {}, 24_000],
    [20_000, {}, 17_000],
    [200_000, { buffer: 5000 }, 195_000],
    [200_000, { reserved: 5000 }, 195_000],
    [200_000, { buffer: "25%" }, 150_000],
    [200_000, { auto: false }, undefined],
    [0, {}, undefined],
  ])("with a window of %i and compaction %j compacts at %s", (context, compaction, expected) => {
    expect(toModel2({ ...NAME, cost: [], limit: { context, output: 8000 } }, compaction).compactsAt).toBe(
      expected,
    );
  });

  test("has prices and tiers, and no key", () => {
    const model = toModel2(
      { ...NAME, limit: LIMIT, cost: [{ ...DEARER, tier: { size: 272_000 } }, COST] },
      {},
    );
    expect(model).toMatchObject({ prices: PRICES, tiers: [{ above: 272_000, prices: { input: 6 } }] });
    expect(JSON.stringify(model)).not.toContain("secret");
  });

  test("takes each compaction setting from the nearest config", async () => {
    const root = scratchFolder();
    onTestFinished(() => rmSync(root, { recursive: true }));
    writeFiles(root, {
      "config/opencode/opencode.json": { compaction: { auto: false, buffer: 1 } },
      "repo/opencode.jsonc": '\ufeff{\r\n// room\r\n"compaction": { "buffer": 2, },\r\n}',
      "repo/app/opencode.json": "{ broken",
    });
    const env = { XDG_CONFIG_HOME: join(root, "config") };
    expect(await readHostSection("compaction", join(root, "repo/app"), env)).toMatchObject({
      auto: false,
      buffer: 2,
    });
    const inline = { ...env, OPENCODE_CONFIG_CONTENT: '{"compaction":{"auto":true}}' };
    expect(await readHostSection("compaction", root, inline)).toEqual({ auto: true, buffer: 1 });
  });
});
