/** The commands of the README and the guide, run by a shell as they are written. */
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { CHECKOUT } from "./support/files.ts";
import { Terminal } from "./support/host/terminal.ts";
import { LINES, read, scratchFolder, sourceFile, startHost, writeFiles } from "./support/index.ts";
import { commitCheckout, run } from "./support/package/checkout.ts";
import { registryEnv } from "./support/package/install.ts";

const blocksOf = (page: string) =>
  [...readFileSync(join(CHECKOUT, page), "utf8").matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block);
const [INSTALL, ...OTHERS] = blocksOf("README.md");

const scratch = scratchFolder();
const checkout = join(scratch, "my checkout");
const prefix = join(scratch, "npm prefix");

/** The loopback registry has our package too, but these commands must do without. */
const sh = (script: string, cwd: string, env: Record<string, string>) =>
  run("sh", ["-ec", script], cwd, {
    ...env,
    ...registryEnv(),
    npm_config_prefix: prefix,
    npm_config_cache: join(scratch, "cache"),
    PATH: [join(prefix, "bin"), env.PATH].join(delimiter),
  });

beforeAll(async () => {
  await commitCheckout(checkout);
  const manifest = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  writeFiles(checkout, { "package.json": { ...manifest, version: "9.9.9-unpublished" } });
});
afterAll(() => rmSync(scratch, { recursive: true }));

test.each(LINES)(
  "a fresh checkout is installed into OpenCode %i, prunes and shows the sidebar",
  { timeout: 240_000 },
  async (line) => {
    const host = await startHost(line, { plugin: false });
    const bin = mkdtempSync(join(scratch, "bin-"));
    symlinkSync(host.driver.binary, join(bin, "opencode"));
    const env = { ...host.env, PATH: [bin, host.env.PATH].join(delimiter) };
    expect(await sh(INSTALL, checkout, env)).toContain("Restart OpenCode");
    await host.restart();

    const session = await host.session({ files: { "a.ts": sourceFile("a") } });
    await session.prompt("Read it twice", [read("a.ts"), read("a.ts")]);
    expect(session.lastRequest.results[1]).toMatch(/^\[dcp /);
    const terminal = new Terminal(host, session);
    onTestFinished(() => terminal.close());
    await expect.poll(() => terminal.screen(), { timeout: 60_000 }).toMatch(/Waiting +0 tokens/);
    if (line === 1) return;

    const commands = OTHERS.filter((block) => block.startsWith("dcp-kernel ")).join("");
    expect(await sh(commands, session.directory, env)).toMatch(/Synthetic[^]*No problems found/);
    const scaffold = blocksOf("docs/writing-strategies.md").find((block) =>
      block.includes("create-strategy"),
    )!;
    expect(
      await sh(scaffold.replace("npm publish", "npx --no dcp-kernel -- --version"), host.home, env),
    ).toMatch(/pass 3\n. fail 0[^]*9\.9\.9-unpublished/);
  },
);

test("no page sends users to the registry, where the package is not", async () => {
  const pages = (await run("git", ["ls-files", "*.md"], checkout)).trim().split("\n");
  const byName = /(npx|npm (i|install)( -\S+)*|opencode plugin) dcp-kernel\b|"plugins?": \[+"dcp-kernel"/;
  expect(pages).toContain("README.md");
  expect(pages.filter((page) => byName.test(readFileSync(join(checkout, page), "utf8")))).toEqual([]);
});
