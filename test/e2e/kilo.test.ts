/** Kilo is too large to install for every run: KILO_BINARY=$(which kilo) npx vitest run kilo */
import { rgPath } from "@vscode/ripgrep";
import { rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { esm } from "../authoring/project-files.ts";
import { snapshotSources } from "./support/files.ts";
import { SWITCHED_OFF } from "./support/host/host.ts";
import { opencode1 } from "./support/host/opencode-1.ts";
import { read, scratchFolder, SONNET, sourceFile, writeFiles } from "./support/index.ts";
import { catalog } from "./support/model/catalog.ts";
import { ScriptedModel, UNNAMED_SESSION } from "./support/model/scripted-model.ts";
import { runToEnd } from "./support/package/checkout.ts";

const { KILO_BINARY = "" } = process.env;

test.runIf(KILO_BINARY)(
  "installs into Kilo, prunes by the config in its folders, and lets it exit",
  { timeout: 300_000 },
  async () => {
    const home = scratchFolder();
    const models = catalog();
    const model = new ScriptedModel(models);
    await model.start();
    onTestFinished(() => {
      model.stop();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    });
    const choice = { providerID: "mock-anthropic", modelID: SONNET };
    const nothingToInstall = (folder: string) => ({
      [`${folder}/node_modules/.keep`]: "",
      [`${folder}/package-lock.json`]: { packages: { "": { dependencies: { "@kilocode/plugin": "*" } } } },
    });
    snapshotSources(join(home, "dcp-kernel"));
    writeFiles(home, {
      ...nothingToInstall(".config/kilo"),
      ...nothingToInstall("project/.kilo"),
      ".config/kilo/kilo.json": opencode1.config({ modelUrl: model.url, models, model: choice, plugins: [] }),
      ".config/kilo/dcp.jsonc": { tools: { discard: { enabled: false } }, workers: { deadlineMs: 50_000 } },
      "project/.kilo/dcp.jsonc": { tools: { extract: { enabled: false } } },
      "project/.kilo/dcp-strategies/own.mjs": esm("own"),
      "project/.opencode/dcp.jsonc": { enabled: false },
      "project/a.ts": sourceFile("a"),
    });
    const switches = [...SWITCHED_OFF.split(" "), "CODEBASE_INDEXING", "PRESENCE", "SESSION_INGEST"];
    const env = {
      PATH: [dirname(KILO_BINARY), dirname(rgPath), process.env.PATH].join(delimiter),
      HOME: home,
      KILO_TELEMETRY_LEVEL: "off",
      ...Object.fromEntries(switches.map((name) => [`KILO_DISABLE_${name}`, "1"])),
      npm_config_offline: "true",
    };
    const kilo = (...args: string[]) => runToEnd("kilo", args, join(home, "project"), env);
    const cli = (...args: string[]) =>
      runToEnd("node", [join(home, "dcp-kernel/entries/cli.js"), ...args], join(home, "project"), env);

    expect(await cli("install")).toMatch(/kilo\.json\n.*tui\.json\nRestart Kilo/);
    model.play(UNNAMED_SESSION, [read("a.ts"), read("a.ts")]);
    expect(await kilo("run", "--title", "Test", "Read it twice")).toContain("Done.");
    model.assertNoRefusal();
    const { tools, results } = model.requests.at(-1)!;
    expect(tools.filter((name) => ["discard", "extract", "recall"].includes(name))).toEqual(["recall"]);
    expect(results[1]).toContain("see #1");

    // Later releases call a run without an answer from the model a failure.
    await kilo("run", "--continue", "--command", "dcp").catch(({ message }) =>
      expect(message).toContain("without an assistant message"),
    );
    const [{ id }] = JSON.parse(/^\[[^]*\]/m.exec(await kilo("session", "list", "--format", "json"))![0]);
    expect(await kilo("export", id)).toMatch(/Pruning is active.*Strategies: [^/]*\bown\b/);
    expect(model.requests).toHaveLength(3);

    expect(await cli("doctor", "--project-strategies")).toMatch(/^Kilo\n[^]*ok +own [^]*No problems found/);
    expect(await cli("replay", "--recent", "1")).toContain("1 in Kilo");
  },
);
