import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { install } from "../../cli/install/install.ts";
import { CHECKOUT, scratchFolder, writeFiles } from "../e2e/support/files.ts";

const US = JSON.stringify(pathToFileURL(resolve(CHECKOUT)).href);
let home;
const at = (name) => join(home, ".config/opencode", name);
const save = (files) => writeFiles(at(""), files);
const saved = (name) => readFileSync(at(name), "latin1").replaceAll(US, "US");

beforeEach(() => {
  home = scratchFolder();
  for (const name of Object.keys(process.env).filter((name) => /^(XDG|OPENCODE)_/.test(name)))
    vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

async function run(line = 2) {
  writeFiles(home, { opencode: `#!/bin/sh\necho ${line}.99.0\n` });
  chmodSync(join(home, "opencode"), 0o755);
  const said: string[] = [];
  await install({ opencode: join(home, "opencode") }, (text) => said.push(text));
  return said.join("\n");
}

it.each([
  ["", '{\n  "plugin": [US]\n}\n'],
  ["// later", '// later\n{\n  "plugin": [US]\n}\n'],
  ["{ /* a */ }", '{"plugin": [US] /* a */ }'],
  ['{\r\n\t"a": {"b":1} // caf\xe9\r\n}', '{\r\n\t"a": {"b":1}, // caf\xe9\r\n\t"plugin": [US]\r\n}'],
  ['\xef\xbb\xbf{ "plugin": ["a",], }', '\xef\xbb\xbf{ "plugin": ["a", US,], }'],
  ['{ "plugin": [\n  "a", // mine\n  // "b",\n] }', '{ "plugin": [\n  "a", // mine\n  US,\n  // "b",\n] }'],
  ['{ "plugin": [\n  // "a"\n] }', '{ "plugin": [US\n  // "a"\n] }'],
  ['{ "plugins": ["-a"] }', '{ "plugins": ["-a", US] }'],
  ['{ "plugin": [["dcp-kernel", { "debug": true }], "a"] }', '{ "plugin": [[US, { "debug": true }], "a"] }'],
  [
    '{ "plugins": [{ "package": "file:/a/dcp-kernel-0.1.0.tgz", "options": {} }] }',
    '{ "plugins": [{ "package": US, "options": {} }] }',
  ],
])("adds one entry to %j, once, and keeps every other byte", async (before, after) => {
  save({ "opencode.jsonc": Buffer.from(before, "latin1") });
  expect(await run()).not.toContain("warning");
  expect(await run()).toContain("Already listed");
  expect(saved("opencode.jsonc")).toBe(after);
  expect(existsSync(at("opencode.json"))).toBe(false);
});

it("on OpenCode 1, hides no list behind a new one, adds the sidebar, and warns of another DCP", async () => {
  save({ "opencode.json": '{ "plugin": ["@tarquinen/opencode-dcp"] }', "opencode.jsonc": "{}" });
  expect(await run(1)).toContain("warning: another DCP is installed");
  expect(["opencode.json", "opencode.jsonc", "tui.json"].map(saved)).toEqual([
    '{ "plugin": ["@tarquinen/opencode-dcp", US] }',
    "{}",
    '{\n  "plugin": [US]\n}\n',
  ]);
});

it("writes through a link, and keeps a private file private", async () => {
  save({ "dotfiles/a.json": "{}" });
  chmodSync(at("dotfiles/a.json"), 0o600);
  symlinkSync("dotfiles/a.json", at("opencode.json"));
  await run();
  expect(lstatSync(at("opencode.json")).isSymbolicLink()).toBe(true);
  expect([saved("dotfiles/a.json"), statSync(at("opencode.json")).mode & 0o777]).toEqual([
    '{"plugin": [US]}',
    0o600,
  ]);
});

it.each(['{ "plugin": ["a"', '{ "plugin": "a" }', "[]", "\xff\xfe{\0}\0"])(
  "changes nothing beside %j",
  async (text) => {
    save({ "opencode.json": Buffer.from(text, "latin1") });
    await expect(run(1)).rejects.toThrow(/opencode\.json: .*Nothing was changed/s);
    expect([saved("opencode.json"), existsSync(at("tui.json"))]).toEqual([text, false]);
  },
);

it("says what to add by hand where it cannot write", async () => {
  save({});
  symlinkSync("gone.json", at("opencode.json"));
  await expect(run()).rejects.toThrow(`Add ${US} to its "plugin" list yourself`);
  expect(lstatSync(at("opencode.json")).isSymbolicLink()).toBe(true);
});
