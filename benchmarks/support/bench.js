import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  readdirSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const PROBE = fileURLToPath(new URL("probe.js", import.meta.url));
const require = createRequire(import.meta.url);

export const OPENCODE_2 = require.resolve("@opencode/cli/bin/opencode.exe");

export const RUNTIMES = {
  node: { name: "Node", command: process.execPath, env: {} },
  // The very Bun that runs the plugin in OpenCode: with this variable, the binary is nothing but Bun.
  bun: { name: "Bun", command: OPENCODE_2, env: { BUN_BE_BUN: "1" } },
};

/** A compiled copy of the package in a scratch folder, and the means to measure it in fresh processes. */
export class Bench {
  #scratch = mkdtempSync(join(tmpdir(), "dcp-bench-"));
  package = join(this.#scratch, "dcp-kernel");

  constructor(options) {
    this.options = options;
    this.runtimes = options.runtime ? [RUNTIMES[options.runtime]] : Object.values(RUNTIMES);
    this.lines = options.opencode ? [Number(options.opencode)] : [1, 2];
    process.once("exit", () => rmSync(this.#scratch, { recursive: true, force: true }));
    process.once("SIGINT", () => process.exit(130));
  }

  /** Each runtime with each OpenCode line's adapter. */
  get setups() {
    return this.runtimes.flatMap((runtime) =>
      this.lines.map((line) => ({ runtime, line, name: `${runtime.name}, OpenCode ${line}` })),
    );
  }

  compile() {
    const sources = readdirSync(CHECKOUT).filter((name) => /^(kernel|strategies|cli|host-.*)$/.test(name));
    for (const name of ["package.json", "tsconfig.json", "entries", ...sources]) {
      cpSync(join(CHECKOUT, name), join(this.package, name), { recursive: true });
    }
    symlinkSync(join(CHECKOUT, "node_modules"), join(this.package, "node_modules"), "junction");
    const tsc = join(CHECKOUT, "node_modules/@typescript/native/bin/tsc");
    run(process.execPath, [tsc, "--noCheck", "--declaration", "false"], { cwd: this.package });
    // For compiled.js, which the sections import here as well as in their probes.
    process.env.DCP_PACKAGE = this.package;
  }

  versionOf(runtime) {
    return this.run(runtime, ["--version"]).trim().replace(/^v/, "");
  }

  newFolder() {
    return mkdtempSync(join(this.#scratch, "run-"));
  }

  /** Runs the runtime in an empty home folder, where it finds none of the user's config and data. */
  run(runtime, args) {
    const home = this.newFolder();
    const cwd = join(home, "project");
    mkdirSync(cwd);
    const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, DCP_PACKAGE: this.package };
    return run(runtime.command, args, { cwd, env: { ...env, ...runtime.env } });
  }

  /** Gives what the section's `probe` returns for this input, in a process of its own. */
  probe(section, runtime, input = {}) {
    const { profile } = this.options;
    const flags = profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [];
    const output = join(this.newFolder(), "result.json");
    const printed = this.run(runtime, [
      "--expose-gc",
      ...flags,
      PROBE,
      section,
      JSON.stringify(input),
      output,
    ]);
    if (!existsSync(output)) throw new Error(`The probe ended without a result.\n${printed}`);
    const { result, error } = JSON.parse(readFileSync(output, "utf8"));
    if (error) throw new Error(`${runtime.name}, ${JSON.stringify(input)}: ${error}`);
    return result;
  }
}

/** Returns what the command printed. If it fails, the error holds both of its streams. */
export function run(command, args, options) {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")}: ${error ?? stdout + stderr}`);
  return stdout;
}
