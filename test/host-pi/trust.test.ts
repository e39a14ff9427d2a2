import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { piConfig, sessionTrust } from "../../host-pi/config-files.ts";
import { scratchFolder, writeFiles, type Files } from "../e2e/support/files.ts";

function home(files: (folder: string) => Files) {
  const folder = scratchFolder();
  vi.stubEnv("PI_CODING_AGENT_DIR", join(folder, "agent"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  writeFiles(folder, { "app/.pi/dcp.jsonc": {}, "app/src/a.ts": "", ...files(folder) });
  return folder;
}

test.each<[string, boolean, (folder: string) => Files, string]>([
  ["pi had nothing to ask about", true, () => ({}), "settings"],
  ["the user said yes", true, () => ({ "app/.pi/settings.json": {} }), "all"],
  ["the user said no", false, () => ({ "app/.pi/settings.json": {} }), "protections"],
  ["a folder above is trusted", true, (folder) => ({ "agent/trust.json": { [folder]: true } }), "all"],
  [
    "another folder is trusted",
    true,
    (folder) => ({ "agent/trust.json": { [`${folder}/a`]: true } }),
    "settings",
  ],
  [
    "all are trusted",
    true,
    () => ({ "agent/settings.json": '\uFEFF{"defaultProjectTrust":"always"}' }),
    "all",
  ],
  [
    "all are trusted, but not today",
    false,
    () => ({ "agent/settings.json": { defaultProjectTrust: "always" } }),
    "protections",
  ],
])("when %s", (_, isTrustedByPi, files, trust) => {
  expect(sessionTrust(join(home(files), "app"), isTrustedByPi)).toBe(trust);
});

test("a project's folder above the working directory can only protect", () => {
  const folder = home(() => ({}));
  expect(piConfig({ directory: join(folder, "app/src"), trust: "all" }).folders()).toEqual([
    { path: join(folder, "agent"), trust: "all" },
    { path: join(folder, "app/.pi"), trust: "protections" },
  ]);
});
