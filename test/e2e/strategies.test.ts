import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { GUIDE, typecheck } from "../authoring/author.ts";
import { failing, FAILING, NOISE, noisy } from "../authoring/bad-strategies.ts";
import { esm, inFolder, strategy } from "../authoring/project-files.ts";
import { CHECKOUT } from "./support/files.ts";
import {
  installedByName,
  LINES,
  read,
  scratchFolder,
  shell,
  sourceFile,
  startHost,
  useHost,
  writeFiles,
} from "./support/index.ts";
import { run } from "./support/package/checkout.ts";
import { registryEnv } from "./support/package/install.ts";

const LOOSE = ".opencode/dcp-strategies";
/** A busy machine must not decide a test. */
const PATIENT = { workers: { deadlineMs: 60_000, strategyTimeoutMs: 15_000 } };

const installed = await installedByName();
const workshop = scratchFolder();
const scaffolded = join(workshop, "dcp-strategy-quiet-install");
const npm = (cwd: string, ...args: string[]) =>
  run("npm", args, cwd, { ...process.env, ...registryEnv(), npm_config_cache: join(workshop, "cache") });
const pack = async (folder: string) =>
  join(workshop, JSON.parse(await npm(workshop, "pack", "--json", folder))[0].filename);
let tarballs: string[];

beforeAll(async () => {
  writeFiles(workshop, { "package.json": {} });
  await npm(workshop, "install", "dcp-kernel");
  await npm(workshop, "exec", "dcp-kernel", "create-strategy", "quiet-install");
  cpSync(join(CHECKOUT, "examples/dcp-strategy-test-output"), join(workshop, "example"), { recursive: true });
  tarballs = await Promise.all([pack(scaffolded), pack(join(workshop, "example"))]);
});
afterAll(() => rmSync(workshop, { recursive: true, force: true }));

test("with the tarball installed, a scaffolded package passes its tests and its types check", async () => {
  expect(await npm(scaffolded, "test")).toMatch(/pass 3\n. fail 0/);
  expect(await typecheck(workshop, [join(scaffolded, "index.js")])).toContain(
    join(workshop, "node_modules/dcp-kernel/entries/testing.d.ts"),
  );
});

/** A command that prints `count` lines, with their number in the place of `%d`. */
const printing = (line: string, count = 30) => `printf '${line}\\n' $(seq ${count})`;

describe.each(LINES)("on OpenCode %i", (line) => {
  const host = useHost(line, { ...installed, dcp: PATIENT });

  test("packed strategies that a project installs shorten its requests, and get the credit", async () => {
    const session = await host.session({ dcp: {} });
    await npm(workshop, "install", "--prefix", join(session.directory, ".opencode"), ...tarballs);
    await session.prompt("Install and test.", [
      shell(`${printing("npm warn deprecated old-%d@1.0.0")}; echo added 120 packages`),
      shell(`${printing(" ✓ cart.test.ts > adds item %d 1ms")}; echo ' × refund.test.ts > rounds down'`),
    ]);
    const [install, tests] = session.lastRequest.results;
    expect(install).toMatch(/^\[dcp 30 warnings\]\nadded 120 packages\n/);
    expect(tests).toMatch(/^\[dcp 30 lines of passing tests\]\n × refund\.test\.ts > rounds down\n/);
    const stats = await session.command("/dcp stats");
    expect(stats).toContain("quietInstall");
    expect(stats).toContain("testOutput");
  });

  test("the guide's loose .ts file shortens a request, and an edit of it applies to the next", async () => {
    const file = `${LOOSE}/short-traces.ts`;
    const session = await host.session({ files: { [file]: GUIDE["short-traces.ts"] } });
    const crash = (name: string) =>
      shell(`echo TypeError; ${printing(`    at ${name} (/app/node_modules/a.js:%d:9)`)}`);
    await session.prompt("Run it.", [crash("first")]);
    writeFiles(session.directory, {
      [file]: GUIDE["short-traces.ts"].replace("} library frames", "} foreign frames"),
    });
    await session.prompt("Again.", [crash("second")]);
    expect(session.lastRequest.results).toEqual([
      expect.stringMatching(/^TypeError\n\[dcp 30 library frames\]/),
      expect.stringMatching(/^TypeError\n\[dcp 30 foreign frames\]/),
    ]);
  });

  test("every kind of module loads, also one that arrives while OpenCode runs", async () => {
    const folding = (line: number) =>
      `propose: ({ calls: [{ id, fresh }] }) => fresh ? [{ action: "shorten", call: id, reason: "x", gaps: [{ start: ${line * 10}, end: ${line * 10 + 10}, note: "kind ${line}" }] }] : []`;
    const session = await host.session({
      dcp: { strategyModules: ["only-esm", "common"] },
      files: { [`${LOOSE}/a.mjs`]: esm("a", folding(0)) },
    });
    await session.prompt("Hello.", []);
    writeFiles(session.directory, {
      ...inFolder(".opencode/node_modules", {
        "only-esm/package.json": { name: "only-esm", type: "module", exports: { import: "./a.js" } },
        "only-esm/a.js": esm("onlyEsm", folding(1)),
        "common/package.json": { name: "common", main: "a" },
        "common/a.js": `exports.__esModule = true; exports.default = ${strategy("common", folding(2))};`,
      }),
      [`${LOOSE}/b #1 100%.js`]: `module.exports = ${strategy("b", folding(3))};`,
    });
    await session.prompt("Run it.", [shell(printing("line %d of some long and tedious output", 40))]);
    expect(session.lastRequest.results[0].match(/kind \d/g)).toEqual([
      "kind 0",
      "kind 1",
      "kind 2",
      "kind 3",
    ]);
  });

  test("a folder's strategies do not run where its plugins do not, and its protections still count", async () => {
    const strict =
      line === 1
        ? host
        : await startHost(line, {
            ...installed,
            dcp: PATIENT,
            env: { ...installed.env, OPENCODE_DISABLE_PROJECT_CONFIG: "1" },
          });
    const outer = join(strict.home, "outer");
    const telling = (name: string) =>
      `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(join(outer, name))}, "");`;
    writeFiles(outer, {
      ".opencode/plugins/plugin.js": telling("plugin-ran"),
      ".opencode/dcp.jsonc": { protectedFilePatterns: ["a.ts"] },
      [`${LOOSE}/a.mjs`]: telling("strategy-ran") + esm("a"),
    });
    await run("git", ["init", "repository"], outer);
    const files = { "a.ts": sourceFile("a"), "b.ts": sourceFile("b") };
    const session = await strict.session({ directory: join(outer, "repository"), files });
    await session.prompt("Read.", [read("a.ts"), read("a.ts"), read("b.ts"), read("b.ts")]);
    expect(session.lastRequest.results.map((result) => result.length < 1000)).toEqual([
      false,
      false,
      false,
      true,
    ]);
    expect(readdirSync(outer)).toEqual([".opencode", "repository"]);
  });

  // Both lines embed the same Bun, and each worker that is ended takes a second to replace.
  test.runIf(line === 2)("bad strategies cost only their own proposals, and print nothing", async () => {
    const names = Object.keys(FAILING);
    const session = await host.session({
      dcp: { workers: { strategyTimeoutMs: 700 } },
      files: {
        "a.ts": sourceFile("a"),
        ...inFolder(LOOSE, {
          ...Object.fromEntries(names.map((name) => [`${name}.mjs`, failing(name)])),
          "import-exits.mjs": "process.exit(1);",
          "import-loops.mjs": "for (;;);",
          "z-noisy.mjs": noisy,
        }),
      },
    });
    await session.prompt("Go.", [[read("a.ts"), read("a.ts"), shell(printing("line %d of some output"))]]);
    const [, repeat, output] = session.lastRequest.results;
    expect(repeat).toMatch(/^\[dcp /);
    expect(output).toContain("noisy ran");

    const told = (words: string) => host.toasts.filter((toast) => toast.includes(words));
    for (const name of names)
      await expect.poll(() => told(`"${name}" failed`)).toEqual([expect.stringMatching(FAILING[name][1])]);
    expect(told("its import did not finish")).toHaveLength(2);
    expect(host.server.output.split("\n").filter((printed) => printed.includes(NOISE))).toEqual([]);
  });
});
