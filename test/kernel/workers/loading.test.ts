import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Pool, WorkerFailure } from "../../../kernel/workers/pool.ts";
import { isPointer, read } from "../chat.ts";
import { esm, inFolder, strategy } from "../../authoring/project-files.ts";
import { GLOBAL, LOCAL, LOOSE, project } from "../../authoring/project.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const CONFIG = `${LOCAL}/dcp.jsonc`;
const npmPackage = (folder: string, name: string, manifest: object, files: Record<string, string>) =>
  inFolder(`${folder}/node_modules/${name}`, { "package.json": { name, ...manifest }, ...files });
const simplePackage = (folder: string, name: string, source: string) =>
  npmPackage(folder, name, { type: "module", exports: "./main.js" }, { "main.js": source });

describe("discovery", () => {
  test("loads every kind of package that a config lists", async () => {
    const { running, problems } = await project({
      [CONFIG]: { strategyModules: ["only-esm", "@acme/common", "compiled", "typed", "bare", "many/second"] },
      ...npmPackage(
        LOCAL,
        "only-esm",
        { type: "module", exports: { ".": { import: "./a.js" } } },
        { "a.js": esm("onlyEsm") },
      ),
      ...npmPackage(
        LOCAL,
        "@acme/common",
        { main: "lib/a" },
        { "lib/a.js": `module.exports = ${strategy("common")};` },
      ),
      ...npmPackage(
        LOCAL,
        "compiled",
        { exports: { require: "./a.cjs" } },
        { "a.cjs": `exports.__esModule = true; exports.default = ${strategy("compiled")};` },
      ),
      ...npmPackage(
        LOCAL,
        "typed",
        { type: "module", exports: "./a.ts" },
        { "a.ts": `const n: number = 1; ${esm("typed")}` },
      ),
      ...npmPackage("project", "bare", { type: "module" }, { "index.js": esm("bare") }),
      ...npmPackage(
        LOCAL,
        "many",
        { type: "module", exports: { "./second": "./b.js" } },
        { "b.js": esm("second") },
      ),
    }).load();
    expect(problems).toEqual([]);
    expect(running).toEqual(["onlyEsm", "common", "compiled", "typed", "bare", "second"]);
  });

  test("resolves a path from the folder of the file that lists it, however it is written", async () => {
    const { home, write, load } = project({
      [`${GLOBAL}/dcp.jsonc`]: { strategyModules: ["./mine.mjs"] },
      [`${GLOBAL}/mine.mjs`]: esm("global"),
      [`${LOCAL}/mine.mjs`]: esm("unlisted"),
      [`${LOCAL}/lib/no dot #1 100%.mjs`]: esm("noDot"),
      "project/short.ts": esm("short"),
      "project/draft/package.json": { name: "draft", type: "module", exports: "./src/main.js" },
      "project/draft/src/main.js": esm("folder"),
      "tilde.mjs": esm("tilde"),
      "url.mjs": esm("url"),
    });
    vi.stubEnv("HOME", home);
    const url = pathToFileURL(join(home, "url.mjs")).href;
    write({
      [CONFIG]: { strategyModules: ["lib/no dot #1 100%.mjs", "../short", "../draft/", "~/tilde.mjs", url] },
    });
    expect(await load()).toMatchObject({
      running: ["global", "noDot", "short", "folder", "tilde", "url"],
      problems: [],
    });
  });

  test("loads the dependencies that are named as strategies, and no other", async () => {
    const manifest = {
      dependencies: { "dcp-strategy-a": "1", "my-dcp-strategy-c": "1" },
      devDependencies: { "@acme/dcp-strategy-b": "1" },
    };
    const { running, problems } = await project({
      [`${GLOBAL}/package.json`]: `\uFEFF${JSON.stringify(manifest, null, 2).replaceAll("\n", "\r\n")}`,
      ...simplePackage(GLOBAL, "dcp-strategy-a", esm("a")),
      ...simplePackage(GLOBAL, "@acme/dcp-strategy-b", esm("b")),
      ...simplePackage(GLOBAL, "my-dcp-strategy-c", esm("otherName")),
      ...simplePackage(GLOBAL, "dcp-strategy-d", esm("noDependency")),
      "project/package.json": { dependencies: { "dcp-strategy-e": "1" } },
      ...simplePackage("project", "dcp-strategy-e", esm("noConfigFolder")),
    }).load();
    expect({ running, problems }).toEqual({ running: ["a", "b"], problems: [] });
  });

  test("loads loose files, but not their tests, types, helpers or an editor's copies", async () => {
    const { running, problems } = await project({
      [`${LOCAL}/package.json`]: { type: "commonjs" },
      ...inFolder(LOOSE, {
        "a.ts": `import type { Strategy } from "dcp-kernel/strategy";
          import { name } from "./lib/name.ts";
          export default ${strategy("", "name")} satisfies Strategy;`,
        "lib/name.ts": `export const name: string = "typed";`,
        "b.js": `\uFEFF${esm("moduleSyntax")}\r\n`,
        "c.js": `module.exports = ${strategy("common")};`,
        "d.cts": `module.exports = ${strategy("typedCommon")};`,
        ...Object.fromEntries(
          ["a.test.ts", "a.d.ts", "._a.ts", "a.ts~", "README.md"].map((name) => [name, "broken ("]),
        ),
      }),
    }).load();
    expect({ running, problems }).toEqual({
      running: ["typed", "moduleSyntax", "common", "typedCommon"],
      problems: [],
    });
  });

  test("the same module found twice is no clash, and the nearer copy of a package wins", async () => {
    const manifest = { dependencies: { "dcp-strategy-a": "1" } };
    const { home, load } = project({
      [CONFIG]: {
        strategyModules: ["dcp-strategy-a", "./dcp-strategies/b.mjs", "./node_modules/dcp-strategy-a"],
      },
      [`${GLOBAL}/package.json`]: manifest,
      [`${LOCAL}/package.json`]: manifest,
      ...simplePackage(GLOBAL, "dcp-strategy-a", esm("a", 'description: "far"')),
      ...simplePackage(LOCAL, "dcp-strategy-a", esm("a", 'description: "near"')),
      [`${LOOSE}/b.mjs`]: esm("b"),
    });
    symlinkSync("b.mjs", join(home, LOOSE, "link.mjs"));
    expect(await load()).toMatchObject({ added: [{ description: "near" }, { name: "b" }], problems: [] });
  });

  test.each(["ts", "mjs"])("a new or edited .%s file applies without a restart", async (extension) => {
    const { write, load } = project({ [CONFIG]: {} });
    expect((await load()).running).toEqual([]);
    for (const [source, running] of [
      ["export default {", []],
      [esm("first"), ["first"]],
      [esm("second"), ["second"]],
    ]) {
      write({ [`${LOOSE}/a.${extension}`]: source });
      expect((await load()).running).toEqual(running);
    }
  });

  test("a package applies as soon as it is installed", async () => {
    const { write, load } = project({ [CONFIG]: { strategyModules: ["late"] } });
    expect((await load()).problems).toHaveLength(1);
    write(simplePackage(LOCAL, "late", esm("late")));
    expect(await load()).toMatchObject({ running: ["late"], problems: [] });
  });
});

describe("a mistake gives one message with its cause and cure, and the others run", () => {
  const listing = (specifier: string) => ({ [CONFIG]: { strategyModules: [specifier] } });
  const bad = (source: string) => ({ [`${LOOSE}/bad.mjs`]: source });

  test.each<[string, any, RegExp]>([
    [
      "a missing package",
      listing("dcp-strategy-gone"),
      /dcp\.jsonc: strategyModules: the package "dcp-strategy-gone" is not installed\. Install it with npm in ~\/project\/\.opencode/,
    ],
    [
      "a missing dependency",
      { [`${LOCAL}/package.json`]: { dependencies: { "dcp-strategy-gone": "1" } } },
      /package\.json: dependencies: the package "dcp-strategy-gone" is not installed/,
    ],
    ["a missing file", listing("./gone.ts"), /no module at ~\/project\/\.opencode\/gone\.ts\. Mend the path/],
    ["a version", listing("dcp-strategy-a@1.2.0"), /list its name alone/],
    ["a web address", listing("https://example.invalid/a.js"), /neither a path nor a package's name/],
    [
      "code in an address",
      listing("data:text/javascript,export default 1"),
      /neither a path nor a package's name/,
    ],
    [
      "a package that is not built",
      { ...listing("raw"), ...npmPackage(LOCAL, "raw", { exports: "./dist/a.js" }, {}) },
      /raw has no entry point\. Build it/,
    ],
    [
      "a broken package.json",
      { [`${LOCAL}/package.json`]: '{ "dependencies": ' },
      /package\.json: .*Mend it/,
    ],
    [
      "a syntax error",
      bad("export default { ,"),
      /bad\.mjs is not loaded: its import failed: .*Unexpected token/,
    ],
    ["a throw", bad('\nthrow new Error("\\x1b[2Jno\\nway");'), /its import failed: no way \(bad\.mjs:2\)/],
    ["an import that is missing", bad('import "left-out";'), /left-out/],
    [
      "a named export",
      bad(`export const mine = ${strategy("mine")};`),
      /default export is no strategy\. Write: export default/,
    ],
    ["a factory", bad(`export default () => (${strategy("mine")});`), /default export is no strategy/],
    ["no propose", bad(esm("mine", "propose: undefined")), /propose: expected a function, found undefined/],
    ["no API version", bad(esm("mine", "apiVersion: undefined")), /must declare apiVersion: 1/],
    [
      "a later API version",
      bad("export default { apiVersion: 3 };"),
      /needs apiVersion 3, and this dcp-kernel has 2\. Update dcp-kernel/,
    ],
    ["a name with a space", bad(esm("my own")), /name: expected up to 60 letters.*found "my own"/],
    ["the user's name", bad(esm("sweep")), /other than discard, extract and sweep, found "sweep"/],
    ["a built-in's name", bad(esm("deduplication")), /a built-in is named "deduplication" too\. Rename it/],
    [
      "another's name",
      { [`${LOOSE}/later.mjs`]: esm("good") },
      /later\.mjs is not loaded: .*good\.mjs is named "good" too\. Rename or remove/,
    ],
    [
      "a malformed schema",
      bad(esm("mine", 'optionsSchema: { type: "object", properties: { a: { type: "int" } } }')),
      /optionsSchema is not a valid JSON Schema: .*int/,
    ],
    [
      "a missing package with options",
      {
        [CONFIG]: {
          strategyModules: ["dcp-strategy-test-output"],
          strategies: { testOutput: { protectedTools: ["bash"] } },
        },
      },
      /is not installed/,
    ],
    [
      "options for nobody",
      { [CONFIG]: { strategies: { unheardOf: { a: 1 } } } },
      /strategies\.unheardOf: no such strategy; install it.* good$/,
    ],
    [
      "options for a misspelt name",
      { [CONFIG]: { strategies: { purgeError: { turns: 1 } } } },
      /did you mean "purgeErrors"\?/,
    ],
  ])("%s", async (_, files, message) => {
    const { running, problems, errors } = await project({
      ...files,
      [`${LOOSE}/good.mjs`]: esm("good"),
    }).load();
    expect({ running, problems, errors }).toEqual({
      running: ["good"],
      problems: [expect.stringMatching(message)],
      errors: [],
    });
  });
});

describe("options", () => {
  const schema = {
    type: "object",
    properties: {
      minLines: { type: "integer", minimum: 1, default: 5 },
      style: { enum: ["terse", "full"] },
      tools: { type: "array", items: { type: "string", pattern: "^[a-z]+$" } },
      limit: { anyOf: [{ type: "number" }, { const: "none" }] },
      deep: { type: "object", default: {}, properties: { on: { type: "boolean", default: true } } },
    },
  };
  const load = (strategies: object, optionsSchema: object = schema, rest = "") =>
    project({
      [CONFIG]: { strategies },
      [`${LOOSE}/mine.mjs`]: esm("mine", `optionsSchema: ${JSON.stringify(optionsSchema)}, ${rest}`),
    }).load();

  test("get their defaults, and the kernel keeps its own keys", async () => {
    const { added } = await load({ mine: { style: "full", enabled: true, protectedTools: ["bash"] } });
    expect(added[0].options).toEqual({ minLines: 5, style: "full", deep: { on: true } });
  });

  test.each([
    [{ minLines: "5" }, 'minLines: expected a whole number from 1 up, found "5"'],
    [{ minLines: 0.5 }, "minLines: expected a whole number from 1 up, found 0.5"],
    [{ minLine: 5 }, 'minLine: unknown key; did you mean "minLines"?'],
    [{ style: "long" }, 'style: expected one of "terse", "full", found "long"'],
    [{ tools: ["a", "B"] }, 'tools[1]: must match pattern "^[a-z]+$", found "B"'],
    [{ limit: true }, 'limit: expected a number, or "none", found true'],
    [{ deep: { on: 1 } }, "deep.on: expected true or false, found 1"],
  ])("%j switches off that strategy alone", async (mine, message) => {
    expect(await load({ mine })).toMatchObject({
      running: [],
      errors: [],
      problems: [`The strategy "mine" is off until this is mended: ~/${CONFIG}: strategies.mine.${message}`],
    });
  });

  test("a required one is asked for only while the strategy is on", async () => {
    const strict = { ...schema, required: ["style"] };
    expect((await load({}, strict)).problems).toEqual([
      expect.stringContaining("style: missing; expected one of"),
    ]);
    expect((await load({}, strict, "enabledByDefault: false")).problems).toEqual([]);
  });

  test.each([
    [{}, "enabledByDefault: false", []],
    [{ mine: { enabled: true } }, "enabledByDefault: false", ["mine"]],
    [{ mine: { enabled: false } }, "", []],
    [{ deduplication: { enabled: false } }, 'follows: "deduplication"', []],
    [{ deduplication: { enabled: false }, mine: { enabled: true } }, 'follows: "deduplication"', ["mine"]],
  ])("with %j and { %s }, %j runs", async (strategies, rest, running) => {
    expect(await load(strategies, schema, rest)).toMatchObject({ running, problems: [], errors: [] });
  });

  test.each<[object, string[], string[], string]>([
    [
      { mine: { enable: false } },
      ["mine"],
      [],
      'strategies.mine.enable: unknown key; did you mean "enabled"?',
    ],
    [
      { mine: { enabled: "no" } },
      ["mine"],
      [],
      'strategies.mine.enabled: expected true or false, found "no"',
    ],
    [{ mien: { enabled: false } }, ["mine"], [], 'strategies.mien: no such strategy; did you mean "mine"?'],
    [{ dedup: { enabled: false } }, ["deduplication"], [], 'did you mean "deduplication"?'],
    [{ gone: { enabled: false } }, [], [], "strategies.gone: no such strategy"],
    [
      { deduplication: false },
      ["deduplication"],
      [],
      "strategies.deduplication: expected settings between { and }, found false",
    ],
    [
      { purgeErrors: { turns: -1, protectedTools: ["a"] } },
      ["purgeErrors"],
      [],
      "strategies.purgeErrors.turns: expected a number from 0 up, found -1",
    ],
    [
      { purgeErrors: { turn: 9 } },
      ["purgeErrors"],
      [],
      'strategies.purgeErrors.turn: unknown key; did you mean "turns"?',
    ],
    [
      { mine: { protected: ["bash"] } },
      ["mine"],
      ["bash"],
      'strategies.mine.protected: unknown key; did you mean "protectedTools"?',
    ],
    [{ purgeErrors: { protcetedTools: ["a"] } }, ["purgeErrors"], ["a"], 'did you mean "protectedTools"?'],
    [{ purgeErrors: { protectedTools: "a, b_{c,d}" } }, ["purgeErrors"], ["a", "b_{c,d}"], "expected a list"],
    [
      { purgeErrors: { options: { protectedTools: { a: true } } } },
      ["purgeErrors"],
      ["a"],
      "options: unknown key",
    ],
    [{ purgeError: { protectedTools: ["a"] } }, ["purgeErrors"], ["a"], 'did you mean "purgeErrors"?'],
    [{ errors: { protectedTools: ["a"] } }, [], ["a"], 'Nothing prunes "a" until this is mended'],
    [{ protectedTools: ["a"] }, [], ["a"], "strategies.protectedTools: expected settings"],
  ])("%j stops %j alone, and protects %j", async (strategies, stopped, tools, message) => {
    const { all, ...list } = await load(strategies, { ...schema, additionalProperties: true });
    expect(all.filter(({ enabled }) => !enabled).map(({ name }) => name)).toEqual(stopped);
    expect(list).toMatchObject({
      problems: [expect.stringContaining(message)],
      protectedTools: tools,
      errors: [],
    });
  });

  test.each([
    [
      { mine: { protectedFiles: ["*.env"] } },
      'did you mean "protectedFilePatterns", inside the outermost { }?',
    ],
    [{ protectedFilePatterns: ["*.env"] }, "strategies.protectedFilePatterns: expected settings"],
    [{ turnProtection: { enabled: true } }, "strategies.turnProtection: no such strategy"],
  ])("%j has lost a protection, and counts as a broken config", async (strategies, message) => {
    expect(await load(strategies)).toMatchObject({
      problems: [],
      errors: [expect.stringContaining(message)],
    });
  });

  test("a misspelt protectedTools is told once and holds, while other calls are pruned", async () => {
    const { app, chat, write } = project({
      [CONFIG]: { strategies: { purgeErrors: { protectedTool: ["read"] } } },
    });
    const session = chat();
    await session.step(read("a.ts"));
    expect((await session.step(read("a.ts"))).results[1]).not.toSatisfy(isPointer);
    expect(app.problems).toEqual([expect.stringContaining('did you mean "protectedTools"?')]);
    write({ [CONFIG]: { strategies: { purgeErrors: { protectedTool: ["bash"] } } } });
    expect((await session.step(read("a.ts"))).results[2]).toSatisfy(isPointer);
  });
});

describe("an import that loses its worker", () => {
  const loadsOf = (tasks: any, file: string) =>
    tasks.mock.calls.filter(([name, { address }]: any) => name === "load" && address.includes(file)).length;

  test.each([
    ["loops", "for (;;);"],
    ["waits for ever", "setInterval(() => {}, 1000); await new Promise(() => {});"],
    ["exits", "process.exit(3);"],
  ])("a module that %s costs the first request only", async (_, source) => {
    const { app, chat, write } = project({ [`${LOOSE}/bad.mjs`]: source }, { strategyTimeoutMs: 400 });
    const session = chat();
    await session.step(read("a.ts"));
    const tasks = vi.spyOn(Pool.prototype, "run");
    write({ [CONFIG]: { debug: true } });
    expect((await session.step(read("a.ts"))).results[1]).toSatisfy(isPointer);
    expect(loadsOf(tasks, "bad.mjs")).toBe(0);
    expect(app.problems).toEqual([
      expect.stringMatching(/bad\.mjs is not loaded: its import did not finish/),
    ]);
  });

  test("a built-in survives a worker that dies of something else", async () => {
    vi.spyOn(Pool.prototype, "run").mockRejectedValueOnce(new WorkerFailure("out of memory", 0));
    expect(await project({}).load()).toMatchObject({
      all: [{ enabled: true }, { enabled: true }],
      problems: [],
    });
  });

  test("workers that cannot start give one message, and cost only that request", async () => {
    const { load } = project({ [CONFIG]: { strategies: { deduplication: { enabled: true } } } });
    vi.spyOn(Pool.prototype, "run").mockRejectedValue(new WorkerFailure("no more threads", undefined));
    expect((await load()).problems).toEqual([expect.stringContaining("no more threads")]);
    vi.restoreAllMocks();
    expect(await load()).toMatchObject({ all: [{ enabled: true }, { enabled: true }], problems: [] });
  });

  test("a module that was only slow is tried again later", async () => {
    const { home, write, load } = project({}, { strategyTimeoutMs: 400 });
    write({
      [`${LOOSE}/slow.mjs`]: `import { existsSync } from "node:fs";
        while (!existsSync(${JSON.stringify(join(home, "idle"))}));
        ${esm("slow")}`,
    });
    expect((await load()).running).toEqual([]);
    write({ idle: "" });
    expect((await load()).running).toEqual([]);
    const now = performance.now.bind(performance);
    vi.spyOn(performance, "now").mockImplementation(() => now() + 61_000);
    expect(await load()).toMatchObject({ running: ["slow"], problems: [] });
  });
});
