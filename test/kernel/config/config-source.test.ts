import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import * as embedding from "../../../host-opencode/embedding.ts";
import { openCodeConfig } from "../../../host-opencode/index.ts";
import { ConfigSource } from "../../../kernel/config/config-source.ts";
import { MAX_CONFIG_BYTES } from "../../../kernel/config/layer.ts";
import { opencode2 } from "../../e2e/support/host/opencode-2.ts";

const GLOBAL = "home/.config/opencode/dcp.jsonc";
const CUSTOM = "custom/dcp.jsonc";
const PROJECT = "project/.opencode/dcp.jsonc";

let root;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "dcp-config-"));
  mkdirSync(at("project/.opencode"), { recursive: true });
});
afterEach(() => rmSync(root, { recursive: true }));

const at = (path) => join(root, path);

function save(path, content) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(
    at(path),
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
}

const source = (options = {}) =>
  new ConfigSource(
    openCodeConfig({
      line: 2,
      directory: at("project"),
      env: { HOME: at("home"), OPENCODE_CONFIG_DIR: at("custom") },
      ...options,
    }),
  );

function load(content) {
  save(PROJECT, content);
  return source().current();
}

describe("layers", () => {
  it("gives the defaults and creates nothing when there is no file", async () => {
    const loaded = await source().current();
    expect(loaded).toMatchObject({ errors: [], notices: [], layers: [] });
    expect(loaded.config).toEqual((await ConfigSource.of({}).current()).config);
    expect(loaded.folders.map(({ path }) => path)).toEqual(
      [GLOBAL, CUSTOM, PROJECT].map((file) => dirname(at(file))),
    );
    expect(existsSync(at("home"))).toBe(false);
  });

  it("lets each layer override the ones below, key by key", async () => {
    const all = (n) => ({ lifetimeMinutes: n, lookback: n, readPrice: n, writePrice: n });
    save(GLOBAL, { cache: { m: { enabled: false, ...all(1) } } });
    save(CUSTOM, { cache: { m: all(2) } });
    save(PROJECT, { cache: { m: { lookback: 3, readPrice: 3, writePrice: 3 } } });
    save("replay.json", { cache: { m: { writePrice: 5 } } });
    const pluginOptions = { cache: { m: { readPrice: 4, writePrice: 4 } } };
    const loaded = await source({ pluginOptions, file: at("replay.json") }).current();

    const rules = { enabled: false, lifetimeMinutes: 2, lookback: 3, readPrice: 4, writePrice: 5 };
    expect(loaded.config.cache).toEqual({ m: rules });
    expect([...Object.keys(rules), "reasoning"].map((key) => loaded.originOf(["cache", "m", key]))).toEqual([
      ...[GLOBAL, CUSTOM, PROJECT].map(at),
      "plugin options",
      at("replay.json"),
      "default",
    ]);
  });

  it("forms a union of lists, so that a higher layer cannot drop a protection", async () => {
    save(GLOBAL, { protectedFilePatterns: ["*.env", "*.key"] });
    save(CUSTOM, { protectedFilePatterns: [] });
    const loaded = await load({ protectedFilePatterns: ["*.key", "*.pem"] });
    expect(loaded.config.protectedFilePatterns).toEqual(["*.env", "*.key", "*.pem"]);
    expect(loaded.originOf(["protectedFilePatterns"])).toBe([GLOBAL, CUSTOM, PROJECT].map(at).join(", "));
  });

  it("remembers which folder listed a strategy module", async () => {
    save(GLOBAL, { strategyModules: ["./a.ts"] });
    const { layers } = await load({ strategyModules: ["./a.ts"] });
    expect(layers.map(({ folder, values }) => [folder.path, values.strategyModules])).toEqual([
      [dirname(at(GLOBAL)), ["./a.ts"]],
      [dirname(at(PROJECT)), ["./a.ts"]],
    ]);
  });

  it("prefers XDG_CONFIG_HOME to ~/.config", async () => {
    save(GLOBAL, { objective: "context" });
    save("xdg/opencode/dcp.json", { debug: true });
    const { config } = await source({ env: { HOME: at("home"), XDG_CONFIG_HOME: at("xdg") } }).current();
    expect(config).toMatchObject({ debug: true, objective: "cost" });
  });

  it("takes the nearest .opencode above the working directory", async () => {
    save(".opencode/dcp.jsonc", { objective: "context" });
    save(PROJECT, { debug: true });
    const { config } = await source({ directory: at("project/packages/app") }).current();
    expect(config).toMatchObject({ debug: true, objective: "cost" });
  });

  it("reads a folder once when two layers share it", async () => {
    save(PROJECT, { debug: 1 });
    const env = { HOME: at("home"), OPENCODE_CONFIG_DIR: dirname(at(PROJECT)) };
    expect((await source({ env }).current()).errors).toHaveLength(1);
  });

  it("says so when dcp.jsonc hides a dcp.json", async () => {
    save("project/.opencode/dcp.json", { debug: true });
    const { config, notices } = await load("");
    expect(config.debug).toBe(false);
    expect(notices).toEqual([
      `${at("project/.opencode/dcp.json")}: not read, because dcp.jsonc is beside it`,
    ]);
  });

  it.each([
    ["Node", "package.json", process.execPath],
    ["Node", "other.json", process.execPath],
    ["Bun", "package.json", opencode2.binary],
    ["Bun", "other.json", opencode2.binary],
  ])(
    "on %s, uses no cosmiconfig settings in the working directory, beside a broken %s",
    (_, name, runtime) => {
      save(`project/${name}`, "{ half edited");
      save("project/.config/config.cjs", "process.exit(9)");
      save(PROJECT, { debug: true });
      const script = `
      const { importSource } = await import(${JSON.stringify(new URL("../../../entries/load.js", import.meta.url))});
      const { ConfigSource } = await importSource("host-opencode/embedding");
      const { config, errors } = await new ConfigSource({ directory: "." }).current();
      console.log(JSON.stringify([config.debug, errors]));`;
      save("script.mjs", script);
      const options = { cwd: at("project"), env: { HOME: at("home"), BUN_BE_BUN: "1" } };
      const output = execFileSync(runtime, [at("script.mjs")], options);
      expect(JSON.parse(String(output))).toEqual([true, []]);
    },
  );
});

it("the published ConfigSource takes a directory, an environment and a file", async () => {
  save(GLOBAL, { protectedFilePatterns: ["a"] });
  save(PROJECT, { protectedFilePatterns: ["b"] });
  save("mine.json", { protectedFilePatterns: ["c"] });
  const options = { directory: at("project"), env: { HOME: at("home") }, file: at("mine.json") };
  const { config } = await new embedding.ConfigSource(options).current();
  expect(config.protectedFilePatterns).toEqual(["a", "b", "c"]);
});

describe("trust in a project", () => {
  const DISABLE = "OPENCODE_DISABLE_PROJECT_CONFIG";

  it.each([
    [1, "project/repository", {}, "settings"],
    [2, "project/repository", {}, "all"],
    [1, "project/no-repository", {}, "all"],
    [1, "project", { [DISABLE]: "TRUE" }, "protections"],
    [2, "project", { [DISABLE]: "1" }, "protections"],
    [2, "project", { [DISABLE]: "0" }, "all"],
    [1, "project", { OPENCODE_CONFIG_PROJECT_DISABLE: "1" }, "all"],
    [2, "project", { OPENCODE_CONFIG_PROJECT_DISABLE: "1" }, "protections"],
    [2, "project", { OPENCODE_CONFIG_PROJECT_DISABLE: "0", [DISABLE]: "1" }, "all"],
    [1, "home/repository", { [DISABLE]: "1" }, "all"],
    [2, "home/repository", { [DISABLE]: "1" }, "protections"],
  ])("on OpenCode %i in %s with %j is %s", async (line, directory, env, trust) => {
    for (const folder of ["project/repository/.git", "home/repository/.git", "home/.opencode"])
      save(`${folder}/a`, "");
    const { folders } = await source({
      line,
      directory: at(directory),
      env: { HOME: at("home"), ...env },
    }).current();
    expect(folders.map((folder) => folder.trust)).toEqual(["all", trust]);
  });

  it("is whole for a folder that the user names as their own", async () => {
    const env = { HOME: at("home"), OPENCODE_CONFIG_DIR: dirname(at(PROJECT)), [DISABLE]: "1" };
    expect((await source({ env }).current()).folders.map(({ trust }) => trust)).toEqual(["all", "all"]);
  });

  it("leaves only protections where the host ignores the project, and takes no module from there", async () => {
    save(GLOBAL, { turnProtection: { enabled: true } });
    const lists = { protectedFilePatterns: ["*.env"], strategies: { stale: { protectedTools: ["a"] } } };
    save(PROJECT, {
      ...lists,
      enabled: false,
      turnProtection: { enabled: false },
      compress: { protectedTools: ["b"] },
    });
    const env = { HOME: at("home"), [DISABLE]: "1" };
    const { config, layers } = await source({
      env,
      pluginOptions: { strategyModules: ["./a.ts"] },
    }).current();
    expect(config).toMatchObject({
      ...lists,
      enabled: true,
      turnProtection: { enabled: true },
      tools: { settings: { protectedTools: ["b"] } },
    });
    expect(layers.at(-1)!.folder).toEqual({ path: dirname(at(GLOBAL)), trust: "all" });
  });
});

describe("changes", () => {
  it("gives the same object until a setting changes", async () => {
    save(PROJECT, { debug: true });
    const config = source();
    const [first, overlapping] = await Promise.all([config.current(), config.current()]);
    expect(overlapping).toBe(first);
    save(PROJECT, '{ "debug": true } // only a comment is new');
    expect(await config.current()).toBe(first);
    save(PROJECT, { debug: false });
    expect((await config.current()).config.debug).toBe(false);
  });

  it("sees a file appear and go", async () => {
    const config = source();
    await config.current();
    save(GLOBAL, { debug: true });
    expect((await config.current()).config.debug).toBe(true);
    rmSync(at(GLOBAL));
    expect((await config.current()).config.debug).toBe(false);
  });

  it("stays the same while broken, and recovers once the file is mended", async () => {
    save(GLOBAL, { protectedFilePatterns: ["*.env"] });
    save(PROJECT, '{ "debug": ture }');
    const config = source();
    const broken = await config.current();
    expect(broken.errors).toHaveLength(1);
    expect(broken.config.protectedFilePatterns).toEqual(["*.env"]);
    expect(await config.current()).toBe(broken);
    save(PROJECT, '{ "debug": true }');
    expect(await config.current()).toMatchObject({ errors: [], config: { debug: true } });
  });
});

describe("files as people save them", () => {
  it.each([
    ["comments", '// a\n{ /* b */ "debug": true // c\n}'],
    ["trailing commas", '{ "debug": true, "strategyModules": ["a",], }'],
    ["a byte-order mark", '\uFEFF{ "debug": true }'],
    ["UTF-16", Buffer.from('\uFEFF// café\r\n{ "debug": true }', "utf16le")],
    ["big-endian UTF-16", Buffer.from('\uFEFF{ "debug": true }', "utf16le").swap16()],
    ["CRLF", '{\r\n  // a\r\n  "debug": true\r\n}\r\n'],
    ["a Latin-1 comment", Buffer.from('// caf\xe9\n{ "debug": true }', "latin1")],
  ])("reads %s", async (_, content) => {
    expect(await load(content)).toMatchObject({ errors: [], config: { debug: true } });
  });

  it.each(["", " \r\n", "\uFEFF", "// nothing yet"])("takes %j as no settings", async (content) => {
    expect(await load(content)).toMatchObject({ errors: [], layers: [{ values: {} }] });
  });

  it.each(["Infinity", '"Infinity"'])(
    "reads %s as never, and leaves the word alone elsewhere",
    async (never) => {
      const { config, errors } = await load(`{
      // Infinity, or " Infinity
      "protectedFilePatterns": ["a: Infinity,"],
      "tools": { "settings": { "nudgeFrequency":${never}} }
    }`);
      expect(errors).toEqual([]);
      expect(config.tools.settings.nudgeFrequency).toBe(Infinity);
      expect(config.protectedFilePatterns).toEqual(["a: Infinity,"]);
    },
  );

  it.each([
    ['{\r\n"debug": true\r\n"enabled": true }', ':3: expected a comma, found "enabled"'],
    ['{\n"debug": true', ":2: expected a closing }, found the end of the file"],
    [
      "{\n'debug': true }",
      `:2: expected JSON, with keys and text in straight double quotes, found "'debug'"`,
    ],
    [
      '{ "protectedFilePatterns": ["src\\auth"] }',
      ":1: expected a valid escape after \\ (write paths with /",
    ],
    ['{ "debug": true,\n"debug": false }', ':2: "debug" appears twice in one object'],
    ['{\n\n"debug": "false" }', ':3: debug: expected true or false, found "false"'],
    [
      '{ "compress": {\n"maxContextLimit": "lots" } }',
      ":2: compress.maxContextLimit: expected a number of tokens",
    ],
    ['{ "$import": "other.json" }', ":1: $import: unknown key"],
    ["null", ":1: expected settings between { and }, found null"],
    [Buffer.from('{ "debug": true }', "utf16le"), ":1: this is not text; save the file as UTF-8"],
    [Buffer.from('{ "protectedFilePatterns": ["cl\xe9"] }', "latin1"), ':1: "cl\uFFFD" is not valid UTF-8'],
  ])("names the line and the cause of fault %#", async (content, message) => {
    expect((await load(content)).errors).toEqual([expect.stringContaining(at(PROJECT) + message)]);
  });
});

describe("files that cannot be used", () => {
  it("refuses a file over the size limit, and reads one at it", async () => {
    expect((await load("{}".padEnd(MAX_CONFIG_BYTES))).errors).toEqual([]);
    expect((await load("{}".padEnd(MAX_CONFIG_BYTES + 1))).errors).toEqual([
      `${at(PROJECT)}: a config file may hold at most 256 KB`,
    ]);
  });

  it.each(["settings.js", "package.json"])("takes no code and no manifest for settings: %s", async (name) => {
    save(name, name.endsWith("js") ? "module.exports = { debug: true };" : { name: "a" });
    const { config, errors } = await source({ file: at(name) }).current();
    expect([config.debug, errors]).toEqual([false, [expect.stringContaining(at(name))]]);
  });

  it("survives endless nesting", async () => {
    expect((await load("[".repeat(200_000))).errors).toEqual([
      `${at(PROJECT)}: the settings are nested too deeply`,
    ]);
  });

  it("lists only the first errors of thousands", async () => {
    const { errors } = await load({ protectedFilePatterns: Array(5000).fill(1) });
    expect(errors).toHaveLength(21);
    expect(errors.at(-1)).toContain("and 4980 more errors");
  });

  it("reports a folder, a dead link and a missing explicit file", async () => {
    mkdirSync(at(GLOBAL), { recursive: true });
    symlinkSync(at("gone"), at(PROJECT));
    expect((await source({ file: at("missing.json") }).current()).errors).toEqual([
      `${at(GLOBAL)}: this is not a file`,
      expect.stringContaining(`${at(PROJECT)}: no such file`),
      expect.stringContaining(`${at("missing.json")}: no such file`),
    ]);
  });
});
