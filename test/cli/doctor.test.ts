import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { doctorCommand } from "../../cli/doctor/command.ts";
import { checkDataFolder } from "../../cli/doctor/data-folder.ts";
import { listPlugins } from "../../cli/doctor/opencode-config.ts";
import { findOpenCode, TESTED_VERSIONS } from "../../cli/doctor/host.ts";
import { listPackages } from "../../cli/doctor/pi-settings.ts";
import { installCommand } from "../../cli/install/command.ts";
import { checkPlugin, ourEntry } from "../../cli/doctor/plugin.ts";
import { checkRuntime } from "../../cli/doctor/runtime.ts";
import { esm } from "../authoring/project-files.ts";
import { CHECKOUT, scratchFolder, writeFiles } from "../e2e/support/files.ts";
import { opencode1 } from "../e2e/support/host/opencode-1.ts";
import { opencode2 } from "../e2e/support/host/opencode-2.ts";

const GLOBAL = "home/.config/opencode";
let root;
const at = (path) => join(root, path);

beforeEach(() => {
  root = scratchFolder();
  writeFiles(root, { "project/.git/HEAD": "", "project/.opencode/.keep": "", "home/.keep": "" });
  for (const name of Object.keys(process.env).filter((name) => /^(XDG|OPENCODE|KILO|PI)_/.test(name)))
    vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", at("home"));
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(root, { recursive: true });
});

async function doctor(binary, ...args) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await doctorCommand().parseAsync([at("project"), "--opencode", binary, ...args], { from: "user" });
  const code = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { code, text: log.mock.lastCall![0].replaceAll(`${root}/`, "") };
}

describe("doctor and install in other hosts", () => {
  async function run(command, ...args) {
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    log.mockClear();
    await command().parseAsync(args, { from: "user" });
    process.exitCode = undefined;
    return log.mock.calls.join("\n").replaceAll(`${root}/`, "");
  }
  const check = (...args) => run(doctorCommand, at("project"), ...args);

  it("finds the real pi, installs into it and follows its trust", async () => {
    vi.stubEnv("PATH", `${join(CHECKOUT, "node_modules/.bin")}:${process.env.PATH}`);
    vi.stubEnv("PI_OFFLINE", "1");
    writeFiles(root, {
      "home/.pi/agent/settings.json": {
        packages: ["npm:pi-dcp@1", { source: "npm:dcp-kernel", extensions: [] }],
      },
      "project/.pi/dcp-strategies/own.mjs": esm("own"),
      "project/.pi/dcp.jsonc": { debug: true },
    });
    const before = await check();
    expect(before).toMatch(
      new RegExp(`^pi\\n +ok +version ${TESTED_VERSIONS.pi}\\n +FAIL .*not listed in pi's`),
    );
    expect(before).toMatch(
      /another DCP is installed: pi-dcp@1[^]*own.mjs does not run.*\n.*\/trust[^]*debug = true/,
    );

    expect(await run(installCommand)).toMatch(/Restart pi, and type \/dcp.$/);
    writeFiles(root, { "home/.pi/agent/trust.json": { [at("project")]: true }, [`${GLOBAL}/.keep`]: "" });
    const after = await check("--host", "pi", "--project-strategies");
    expect(after).toMatch(/OpenCode is checked with --host opencode[^]*ok +own [^]*\n1 warning.$/);
  });

  it.each([
    "git:example.test/a/dcp-kernel@v1",
    "https://example.test/a/dcp-kernel",
    "git:git@example.test:a/dcp-kernel.git",
  ])("knows %s as a package of pi's", (source) => {
    writeFiles(root, { "project/.pi/settings.json": { packages: [{ source }] } });
    expect(checkPlugin(listPackages(at("project"), process.env))).toMatchObject([{ status: "ok" }]);
  });

  it("reads Kilo's folders and variables, and none of OpenCode's", async () => {
    vi.stubEnv("PATH", at("nothing"));
    vi.stubEnv("KILO_CONFIG_DIR", at("profile"));
    writeFiles(root, {
      "home/.config/kilo/kilo.jsonc": "// Mine\n{}",
      "profile/dcp.jsonc": { objective: "context" },
      "project/.kilo/dcp.jsonc": { debug: true },
      "project/.opencode/dcp.jsonc": { enabled: false },
    });
    expect(await run(installCommand)).toMatch(
      /kilo\/kilo.jsonc\n.*kilo\/tui.json\nwarning: `kilo` is not installed/,
    );
    expect(await check()).toMatch(/^Kilo\n[^]*debug = true[^]*objective = "context"[^]*\n1 failure.$/);
    vi.stubEnv("KILO_DISABLE_PROJECT_CONFIG", "1");
    expect(await check()).not.toContain("debug = true");
  });
});

describe("doctor", () => {
  it("passes a sound setup on OpenCode 1, says where values come from, and stores nothing", async () => {
    writeFiles(root, {
      [`${GLOBAL}/opencode.json`]: {
        plugin: [["dcp-kernel@git+ssh://git@example.test/a.git", { objective: "context" }]],
      },
      [`${GLOBAL}/dcp.jsonc`]: '{ "debug": true, "tools": { "settings": { "nudgeFrequency": Infinity } } }',
      "project/.opencode/dcp.json": { debug: false, strategies: { purgeErrors: { turns: 2 } } },
    });
    const { code, text } = await doctor(opencode1.binary);
    expect(text).toContain(`ok    version ${TESTED_VERSIONS[1]}`);
    expect(text).toContain("ok    deduplication");
    expect(text).toContain("-     supersedeWrites");
    expect(text).toContain("ok    a worker started and pruned a test request");
    expect(text).toMatch(
      /project\/.opencode\/dcp.json\n +debug = false\n +strategies.purgeErrors.turns = 2\n/,
    );
    expect(text).toMatch(/opencode\/dcp.jsonc\n +tools.settings.nudgeFrequency = "Infinity"\n/);
    expect(text).toMatch(/plugin options\n +objective = "context"\n/);
    expect(text).toMatch(/No problems found.$/);
    expect(code).toBe(0);
    expect(existsSync(at("home/.local/share/dcp-kernel"))).toBe(false);
  });

  it("reports every fault of a broken setup on OpenCode 2, each with its cure", async () => {
    writeFiles(root, {
      [`${GLOBAL}/opencode.json`]: { plugins: ["@tarquinen/opencode-dcp@\x1b[2J"] },
      "project/.opencode/dcp.jsonc": '{\n"debgu": true, "strategies": { "purgeErrors": { "turns": "2" } } }',
      "home/.local/share/dcp-kernel": "a file",
    });
    const { code, text } = await doctor(opencode2.binary, "--all");
    expect(text).toContain(`ok    version ${TESTED_VERSIONS[2]}`);
    expect(text).toMatch(
      /FAIL +dcp-kernel is not listed.*\n +→ Run `dcp-kernel install`.* home\/.config\/opencode\/opencode.json/,
    );
    expect(text).toMatch(/WARN +another DCP.*\n +→ Remove it/);
    expect(text).toMatch(/FAIL +project\/.opencode\/dcp.jsonc:2: debgu: .*"debug"\?\n +→ Mend/);
    expect(text).toMatch(/FAIL .*strategies.purgeErrors.turns.*\n +→ Mend/);
    expect(text).toMatch(/FAIL .*dcp-kernel cannot be written.*\n +→ Make/);
    expect(text).toContain("workers.max = 4");
    expect(text).not.toContain("\x1b");
    expect(text).toMatch(/4 failures, 1 warning.$/);
    expect(code).toBe(1);
  });

  it("runs a project's strategies only when asked to, and never where OpenCode would not", async () => {
    const telling = (name) =>
      `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(at(`ran/${name}`))}, ""); ${esm(name)}`;
    writeFiles(root, {
      "ran/.keep": "",
      [`${GLOBAL}/dcp-strategies/own.mjs`]: telling("own"),
      "project/opencode.json": { plugin: [["dcp-kernel", { strategyModules: ["./option.mjs"] }]] },
      "project/option.mjs": telling("option"),
      "project/.opencode/dcp.jsonc": {
        strategyModules: ["./listed.mjs"],
        strategies: { loose: { enabled: true } },
      },
      "project/.opencode/listed.mjs": telling("listed"),
      "project/.opencode/dcp-strategies/loose.mjs": telling("loose"),
      "project/.opencode/package.json": { dependencies: { "dcp-strategy-a": "1" } },
      "project/.opencode/node_modules/dcp-strategy-a/package.json": { main: "a.mjs" },
      "project/.opencode/node_modules/dcp-strategy-a/a.mjs": telling("installed"),
    });
    const ran = () => readdirSync(at("ran")).slice(1);
    const { code, text } = await doctor(opencode2.binary);
    expect(text.match(/checked here only with --project-strategies/g)).toHaveLength(4);
    expect([code, ran()]).toEqual([0, ["own"]]);

    vi.stubEnv("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    expect((await doctor(opencode2.binary, "--project-strategies")).text).toMatch(
      /WARN .*loose.mjs does not run/,
    );
    expect(ran()).toEqual(["own"]);

    vi.stubEnv("OPENCODE_DISABLE_PROJECT_CONFIG", undefined);
    await doctor(opencode2.binary, "--project-strategies");
    expect(ran()).toEqual(["installed", "listed", "loose", "option", "own"]);
  });

  it("goes on without OpenCode, and prints JSON", async () => {
    writeFiles(root, { "project/.opencode/dcp.jsonc": { enabled: false } });
    const { code, text } = await doctor(at("nothing"), "--json");
    const { checks, settings } = JSON.parse(text);
    expect(checks[0].findings[0]).toMatchObject({ status: "failure", text: "`nothing` is not installed" });
    expect(checks[1].findings.at(-1)).toMatchObject({
      status: "warning",
      text: "dcp-kernel is switched off",
    });
    expect(settings).toContainEqual({ key: "strategies.purgeErrors.turns", value: 4, origin: "default" });
    expect(code).toBe(1);
  });
});

describe("OpenCode's version", () => {
  it.each([
    ["echo 1.9.0", "warning"],
    ["echo 1.100.0", "ok"],
    ["echo opencode v3.0.0", "warning"],
    ["echo hello", "failure"],
    ["exit 1", "failure"],
  ])("after `%s` is a case of %s", async (script, status) => {
    writeFiles(root, { opencode: `#!/bin/sh\n${script}\n` });
    chmodSync(at("opencode"), 0o755);
    expect((await findOpenCode(at("opencode"))).finding.status).toBe(status);
  });

  it("is compared with the releases that the tests run", () => {
    const { devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
    expect(TESTED_VERSIONS).toMatchObject({
      pi: devDependencies["@earendil-works/pi-coding-agent"],
      1: devDependencies["opencode-ai"],
      2: devDependencies["@opencode/cli"],
    });
  });
});

it.each([
  [{ node: "24.15.0" }, "warning", "Node 24.15.0, but needs 26 or later"],
  [{ node: "26.0.0" }, "ok", "Node 26.0.0"],
  [{ node: "24.3.0", bun: "1.3.14" }, "ok", "Bun 1.3.14"],
])("judges the runtime %j", (versions, status, text) => {
  expect(checkRuntime(versions)).toMatchObject({ status, text: expect.stringContaining(text) });
});

describe("the plugin list", () => {
  function findingsFor(config) {
    writeFiles(root, { "project/opencode.jsonc": config });
    return checkPlugin(listPlugins(2, at("project"), {}));
  }

  it.each([
    [1, "globalc envfile root sub rootdot homedot envdir content"],
    [2, "envdir envfile above root sub rootdot content"],
  ] as const)("comes from the places that OpenCode %i reads", (line, expected) => {
    const places = {
      global: `${GLOBAL}/opencode.json`,
      globalc: `${GLOBAL}/opencode.jsonc`,
      homedot: "home/.opencode/opencode.json",
      envfile: "named.json",
      envdir: "custom/opencode.json",
      above: "opencode.json",
      root: "project/opencode.json",
      rootdot: "project/.opencode/opencode.json",
      sub: "project/sub/opencode.json",
    };
    for (const [name, path] of Object.entries(places)) writeFiles(root, { [path]: { plugin: [name] } });
    const { entries } = listPlugins(line, at("project/sub"), {
      OPENCODE_CONFIG: at("named.json"),
      OPENCODE_CONFIG_DIR: at("custom"),
      OPENCODE_CONFIG_CONTENT: '{ "plugin": ["content"] }',
    });
    expect(entries.map(({ spec }) => spec).join(" ")).toBe(expected);
  });

  it("takes the options of the last entry that names us", () => {
    writeFiles(root, {
      [`${GLOBAL}/opencode.json`]: { plugin: [["dcp-kernel", { debug: false }]] },
      "project/opencode.json": { plugins: [{ package: "dcp-kernel", options: { debug: true } }] },
    });
    expect(ourEntry(listPlugins(2, at("project"), {}))?.options).toEqual({ debug: true });
    expect(ourEntry(listPlugins(1, at("project"), {}))?.options).toEqual({ debug: false });
  });

  it.each([
    ["dcp-kernel", "warning", "the package is not published"],
    ["dcp-kernel@latest", "warning", "the package is not published"],
    ["git+ssh://git@example.test/me/dcp-kernel.git#main", "ok", "is listed"],
    ["git+https://me:token@example.test/dcp-kernel", "ok", "git+https://example.test/dcp-kernel is listed"],
    ["file:../dcp-kernel-0.1.0.tgz", "ok", "is listed"],
    [pathToFileURL(CHECKOUT).href, "ok", "is listed"],
    ["../dcp-kernel-0.1.0.tgz", "failure", "a tarball needs the file: prefix"],
    ["../clone", "failure", "its dependencies are missing"],
    ["./gone/dcp-kernel", "failure", "does not exist"],
    ["dcp-kernel-extras", "failure", "is not listed"],
  ])("judges entry %#", (spec, status, text) => {
    writeFiles(root, { "dcp-kernel-0.1.0.tgz": "", "clone/package.json": { name: "dcp-kernel" } });
    expect(findingsFor({ plugin: [spec] })).toMatchObject([{ status, text: expect.stringContaining(text) }]);
  });

  it("says how to get the sidebar on OpenCode 1", () => {
    const sidebar = () => checkPlugin(listPlugins(1, at("project"), {}))[1];
    expect(sidebar()).toMatchObject({
      status: "off",
      text: expect.stringContaining(at(`${GLOBAL}/tui.json`)),
    });
    writeFiles(root, { [`${GLOBAL}/tui.json`]: { plugin: [CHECKOUT] } });
    expect(sidebar()?.status).toBe("ok");
  });

  it("sees that a later entry switches us off", () => {
    expect(findingsFor({ plugins: ["dcp-kernel", "-dcp-kernel"] })).toMatchObject([{ status: "failure" }]);
  });

  it("is read with comments and a byte-order mark", () => {
    expect(findingsFor(`\uFEFF// mine\r\n{ "plugin": [${JSON.stringify(CHECKOUT)},], }`)).toMatchObject([
      { status: "ok" },
    ]);
  });

  it.each([
    ['{\n"plugin": [dcp-kernel] }', "opencode.jsonc: syntax error in line 2"],
    ['{ "plugin": "dcp-kernel" }', "opencode.jsonc: the plugins must be a list"],
  ])("names a file that cannot be read: %j", (content, message) => {
    expect(findingsFor(content)[0]).toMatchObject({
      status: "warning",
      text: expect.stringContaining(message),
    });
  });
});

it("warns of a data folder that others can enter, and leaves nothing in it", async () => {
  mkdirSync(at("data"), { mode: 0o700 });
  expect((await checkDataFolder(at("data"))).status).toBe("ok");
  chmodSync(at("data"), 0o755);
  expect((await checkDataFolder(at("data"))).status).toBe("warning");
  expect(readdirSync(at("data"))).toEqual([]);
});
