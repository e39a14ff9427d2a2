/** The entries, the guide, the examples and the scaffold, against a copy without `dist`, as git installs it. */
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { namesFor } from "../../cli/create-strategy/names.ts";
import { scaffold } from "../../cli/create-strategy/scaffold.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { CHECKOUT, scratchFolder, snapshotSources, writeFiles } from "../e2e/support/files.ts";
import { run } from "../e2e/support/package/checkout.ts";
import { scratch } from "../kernel/chat.ts";
import { GUIDE, node, typecheck } from "./author.ts";
import { LOCAL, LOOSE, project } from "./project.ts";

const folder = scratchFolder();
const kernel = join(folder, "node_modules/dcp-kernel");
let created: string;

beforeAll(async () => {
  snapshotSources(kernel);
  for (const name of ["vitest", "@types"])
    symlinkSync(join(CHECKOUT, "node_modules", name), join(folder, "node_modules", name), "junction");
  cpSync(join(CHECKOUT, "examples"), join(folder, "examples"), {
    recursive: true,
    filter: (path) => !path.endsWith("node_modules"),
  });
  writeFiles(folder, { ...GUIDE, "package.json": { type: "module" } });
  created = await node([join(kernel, "entries/cli.js"), "create-strategy", "quiet-install"], folder);
}, 60_000);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

test("the tests of the guide and of the example pass", async () => {
  const args = [
    "node_modules/vitest/vitest.mjs",
    "run",
    "--no-isolate",
    "--maxWorkers=1",
    "--testTimeout=50000",
    ".test.ts",
  ];
  expect(await node(args, folder)).toMatch(/Test Files +3 passed \(3\)/);
});

test("the guide's files load with the guide's config", async () => {
  const loose = Object.entries(GUIDE).map(([name, code]) => [
    `${name.endsWith(".ts") ? LOOSE : LOCAL}/${name}`,
    code,
  ]);
  expect(await project(Object.fromEntries(loose)).load()).toMatchObject({
    added: [{ name: "oldPages" }, { name: "shortTraces", options: { minFrames: 5 } }],
    problems: [],
    errors: [],
  });
});

test("the embedding example prunes and recalls", async () => {
  expect(await node(["examples/embedding/agent.js"], folder)).toMatch(
    /goes out as:\n\[dcp .*\n\[dcp #2 .*\nRecalled: order 7 is waiting/,
  );
});

test("the entries are what `npm run entries` writes", async () => {
  const written = scratch();
  await run("npm", ["run", "entries", "--", written], CHECKOUT);
  const contents = (from: string) =>
    readdirSync(written).map((name) => readFileSync(join(from, name), "utf8"));
  expect(contents(written)).toHaveLength(6);
  expect(contents(join(CHECKOUT, "entries"))).toEqual(contents(written));
});

test("every built-in can be imported, and the default ones run alongside a strategy", async () => {
  writeFiles(folder, {
    "alongside.js": `
      import * as all from "dcp-kernel/strategies";
      import { lines, read, testStrategy } from "dcp-kernel/testing";
      import mine from "./dcp-strategy-quiet-install/index.js";
      const { DEFAULT_STRATEGIES: alongside, ...named } = all;
      const { states } = await testStrategy(mine, [read("a", lines(99)), read("a", lines(99))], { alongside });
      console.log(JSON.stringify({ states, named: Object.keys(named), defaults: alongside.map(({ name }) => name) }));`,
  });
  const { all } = await project({}, {}, BUILT_IN_STRATEGIES).load();
  expect(JSON.parse(await node(["alongside.js"], folder))).toEqual({
    states: ["whole", "shortened"],
    named: all.map(({ name }) => name).sort(),
    defaults: all.filter(({ enabled }) => enabled).map(({ name }) => name),
  });
});

describe("types", () => {
  test("need no other package and no compiler option", async () => {
    const read = await typecheck(folder, [
      "short-traces.ts",
      "old-pages.ts",
      "dcp-strategy-quiet-install/index.js",
    ]);
    expect(read.filter((path) => /node_modules\/(?!@typescript|dcp-kernel)/.test(path))).toEqual([]);
  });

  test("fit the code that they declare, and the examples", async () => {
    writeFiles(folder, {
      "fit.ts": `
        import type * as Declared from "dcp-kernel/kernel";
        import type * as DeclaredTesting from "dcp-kernel/testing";
        import * as real from "./node_modules/dcp-kernel/host-opencode/embedding.ts";
        import * as realTesting from "./node_modules/dcp-kernel/host-shared/testing.ts";
        export const testing: typeof DeclaredTesting = realTesting;
        export const create = (
          options: Declared.KernelOptions,
          [source]: ConstructorParameters<typeof Declared.ConfigSource>,
        ): Declared.Kernel => real.createKernel({ ...options, config: new real.ConfigSource(source) });`,
    });
    const ours = JSON.parse(readFileSync(join(CHECKOUT, "tsconfig.json"), "utf8")).compilerOptions;
    const lenient = {
      exactOptionalPropertyTypes: false,
      noPropertyAccessFromIndexSignature: false,
      erasableSyntaxOnly: false,
      noUnusedLocals: false,
    };
    const files = ["fit.ts", "examples/embedding/agent.js", "examples/dcp-strategy-test-output/src/index.ts"];
    expect(
      await typecheck(folder, files, { ...ours, ...lenient, rootDir: ".", declaration: false }),
    ).toContain(join(folder, "fit.ts"));
  });
});

describe("create-strategy", () => {
  test("writes a package whose tests pass, and says what to do next", async () => {
    expect(created).toContain(`"strategyModules": ["${join(folder, "dcp-strategy-quiet-install")}"]`);
    expect(await node(["--test", "--test-reporter=tap"], join(folder, "dcp-strategy-quiet-install"))).toMatch(
      /# pass 3\n# fail 0/,
    );
  });

  test.each([
    ["lint-output", "dcp-strategy-lint-output"],
    ["lintOutput", "dcp-strategy-lint-output"],
    ["Lint Output", "dcp-strategy-lint-output"],
    ["dcp-strategy-lint-output", "dcp-strategy-lint-output"],
    ["@acme/lint_output", "@acme/dcp-strategy-lint-output"],
  ])("%s names the package %s", (typed, npm) => {
    expect(namesFor(typed)).toEqual({ npm, folder: "dcp-strategy-lint-output", strategy: "lintOutput" });
  });

  test.each(["", "../up", "9lives", "naïve", "dcp-strategy-", "sweep", "purge-errors", "x".repeat(61)])(
    "refuses %j",
    (typed) => {
      expect(() => namesFor(typed)).toThrow(
        /cannot name a strategy|a built-in strategy is named purgeErrors/,
      );
    },
  );

  test("leaves a folder that holds something alone", async () => {
    const taken = scratch();
    writeFiles(taken, { "index.js": "mine" });
    await expect(scaffold(namesFor("a"), taken)).rejects.toThrow("is not empty");
    expect([readFileSync(join(taken, "index.js"), "utf8"), existsSync(join(taken, "package.json"))]).toEqual([
      "mine",
      false,
    ]);
  });
});
