import { rmSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { list } from "tar";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { CHECKOUT } from "./support/files.ts";
import { LINES, read, scratchFolder, sourceFile, startHost, writeFiles } from "./support/index.ts";
import { commitCheckout, run } from "./support/package/checkout.ts";
import { fetchTarball, registryEnv } from "./support/package/install.ts";

const scratch = scratchFolder();
const tarballPath = join(scratch, "dcp-kernel.tgz");
const specs = { tarball: `file:${tarballPath}`, "git URL": "" };
let tarball: Uint8Array<ArrayBuffer>;

beforeAll(async () => {
  [tarball, specs["git URL"]] = await Promise.all([
    fetchTarball(),
    commitCheckout(join(scratch, "repository")),
  ]);
  writeFiles(scratch, { "dcp-kernel.tgz": tarball });
});
afterAll(() => rmSync(scratch, { recursive: true }));

describe("the tarball", () => {
  test("satisfies publint", async () => {
    const { messages, pkg } = await publint({ pack: { tarball: tarball.buffer } });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  test("holds only what users need", async () => {
    const paths: string[] = [];
    await list({ file: tarballPath, onEntry: ({ path }) => paths.push(path.replace("package/", "")) });
    // The sources are there because `files` also decides what an install from git gets.
    const code =
      /^(dist|entries)\/.*\.(js|d\.ts)$|^(kernel|strategies|host-\w+|cli)\/.*(?<!\.test)\.ts$|^cli\/create-strategy\/template\//;
    expect(paths.filter((path) => !code.test(path)).sort()).toEqual([
      "CHANGELOG.md",
      "LICENSE",
      "README.md",
      "dcp.schema.json",
      "entries/pi-dcp-kernel.ts",
      "package.json",
    ]);
  });
});

const STRATEGY = `
import type { Strategy } from "dcp-kernel/strategy";

const strategy: Strategy = {
  apiVersion: 1,
  name: "firstLine",
  description: "Keeps the first line of a fresh result.",
  optionsSchema: { type: "object" },
  propose: ({ calls }) =>
    calls
      .filter((call) => call.fresh)
      .map(({ id, lines }) => ({
        action: "shorten",
        call: id,
        reason: "too long",
        gaps: [{ start: 1, end: lines.length, note: "the rest" }],
      })),
};

// @ts-expect-error The types are real, not \`any\`.
export const outdated: Strategy["apiVersion"] = 0;

export default strategy;
`;

const USAGE = `
import { createKernel } from "dcp-kernel/kernel";
import { command, lines, testStrategy, user } from "dcp-kernel/testing";
import strategy from "./strategy.js";

const { states } = await testStrategy(strategy, [user("Go"), command("make", lines(200))]);
console.log(states.join(), typeof createKernel);

// @ts-expect-error
export const badKernel = () => createKernel(1);
// @ts-expect-error
export const badTest = () => testStrategy(1);
`;

describe.each(["tarball", "git URL"] as const)("installed from the %s", (source) => {
  test.each(LINES)("the plugin prunes in OpenCode %i, with its workers and tools", async (line) => {
    const host = await startHost(line, { plugin: specs[source], env: registryEnv() });
    const session = await host.session({ files: { "a.ts": sourceFile("a") } });
    await session.prompt("Read it twice", [read("a.ts"), read("a.ts")]);

    const [first, second] = session.lastRequest.results;
    expect(second).toContain("[dcp #2");
    expect(second.length).toBeLessThan(first.length / 10);
    expect(session.lastRequest.tools).toContain("recall");
    expect(await session.command("/dcp stats")).toContain("deduplication");
  });

  describe("with npm", () => {
    const project = join(scratch, source);
    const command = join(project, "node_modules/.bin/dcp-kernel");
    const env = () => ({ PATH: process.env.PATH, HOME: project, ...registryEnv() });
    const inProject = (program: string, ...args: string[]) => run(program, args, project, env());

    beforeAll(async () => {
      writeFiles(project, { "package.json": { type: "module" }, "strategy.ts": STRATEGY, "usage.ts": USAGE });
      await inProject("npm", "install", "--engine-strict", specs[source]);
    });

    test("the command replays the sample session", async () => {
      expect(await inProject(command, "--version")).toBe(`${manifest.version}\n`);
      const { total, errors } = JSON.parse(await inProject(command, "replay", "--sample", "--json"));
      expect(errors).toEqual([]);
      expect(total.with.dollars).toBeLessThan(total.without.dollars);
    });

    test("the command creates a strategy whose test passes", async () => {
      await inProject(command, "create-strategy", "demo");
      const output = await run("npm", ["test"], join(project, "dcp-strategy-demo"), env());
      expect(output).toMatch(/pass [1-9]/);
    });

    test("a strategy compiles against the types and passes the tester", async () => {
      const tsc = join(CHECKOUT, "node_modules/.bin/tsc");
      await inProject(tsc, "--strict", "--module", "nodenext", "usage.ts");
      expect(await inProject("node", "usage.js")).toBe("shortened function\n");
    });
  });
});
