import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { ConfigSource } from "../../../kernel/config/config-source.ts";

const CHECKOUT = join(import.meta.dirname, "../../..");
const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");
const schema = JSON.parse(read("dcp.schema.json"));
const editor = z.fromJSONSchema(schema);

/** Each key of the schema as `[dotted path, its schema]`. */
const keysOf = (section, prefix = "") =>
  Object.entries<any>(section.properties ?? {}).flatMap(([key, inner]) => [
    [prefix + key, inner],
    ...keysOf(inner, `${prefix}${key}.`),
  ]);

describe("dcp.schema.json", () => {
  it("is what `npm run schema` writes", () => {
    const folder = mkdtempSync(join(tmpdir(), "dcp-schema-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "schema.json");
    execFileSync("npm", ["run", "schema", "--", file], { cwd: CHECKOUT });
    expect(schema).toEqual(JSON.parse(readFileSync(file, "utf8")));
  });

  it("describes every key", () => {
    expect(keysOf(schema).filter(([, { description }]) => !description)).toEqual([]);
  });

  it.each([
    [{ $schema: "x", contextLimit: "80%", modelLimits: { "a/*": 1000 } }, true],
    [{ tools: { settings: { nudgeFrequency: "Infinity" } } }, true],
    [{ strategies: { purgeErrors: { turns: 2 }, mine: { anything: 1 } } }, true],
    [{ contextLimit: "101%" }, false],
    [{ debug: "true" }, false],
    [{ tools: { setings: {} } }, false],
  ])("agrees with the loader on %j", async (values, isValid) => {
    expect(editor.safeParse(values).success).toBe(isValid);
    expect((await ConfigSource.of(values).current()).errors).toHaveLength(isValid ? 0 : 1);
  });
});

describe("docs/configuration.md", () => {
  const page = read("docs/configuration.md");

  it("lists each key with the schema's default", () => {
    const reference = page.split("\n## ").find((section) => section.startsWith("Reference"))!;
    const rows = reference.matchAll(/^\| `([\w.]+)` +\| (?:`(.*?)`|none) +\|/gm);
    const documented = Object.fromEntries(
      [...rows].map(([, key, value]) => [key, value && JSON.parse(value)]),
    );
    const settings = keysOf(schema).filter(
      ([key, { properties }]) => !properties && !/^\$schema$|^strategies\..*\.protectedTools$/.test(key),
    );
    expect(documented).toStrictEqual(
      Object.fromEntries(settings.map(([key, inner]) => [key, inner.default])),
    );
  });

  it.each([...page.matchAll(/```jsonc\n(.*?)```/gs)].map(([, text]) => parse(text)))(
    "has a valid example %#",
    async (values) => {
      expect(editor.safeParse(values).error).toBeUndefined();
      expect(await ConfigSource.of(values).current()).toMatchObject({ errors: [], notices: [] });
    },
  );
});
