import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { run } from "./bench.js";

const PACKAGE = "@tarquinen/opencode-dcp";
const VERSION = "3.1.14";

export const DCP = `DCP ${VERSION}`;

/** Installs the original DCP into an empty folder. Returns the options under which `openHost` loads it. */
export function installDcp(folder) {
  // Its peers conflict with each other, and its server half needs only this one.
  const dependencies = { [PACKAGE]: VERSION, "@opencode-ai/plugin": "1.19.6" };
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module", dependencies }));
  const flags = ["--legacy-peer-deps", "--ignore-scripts", "--no-audit", "--no-fund"];
  run("npm", ["install", ...flags], { cwd: folder, shell: process.platform === "win32" });
  const entry = join(folder, "entry.js");
  writeFileSync(entry, `export { default } from "${PACKAGE}/server";`);
  return { entry: pathToFileURL(entry).href, config: { autoUpdate: false } };
}
