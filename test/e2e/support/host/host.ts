import { rgPath } from "@vscode/ripgrep";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratchFolder, snapshotSources, writeFiles, type Files } from "../files.ts";
import { catalog, providerOf, SONNET, type ModelSpec } from "../model/catalog.ts";
import { ScriptedModel } from "../model/scripted-model.ts";
import type { Driver, ModelRef } from "./driver.ts";
import { opencode1 } from "./opencode-1.ts";
import { opencode2 } from "./opencode-2.ts";
import { PASSWORD, Server } from "./server.ts";
import { Session } from "./session.ts";

export const LINES = [1, 2] as const;
export type Line = (typeof LINES)[number];

export interface HostOptions {
  /** The user's global `dcp.jsonc`. */
  dcp?: string | object;
  /** What to install: a copy of the sources by default, nothing if `false`. */
  plugin?: string | false;
  pluginOptions?: object;
  /** Plugins to load after ours. */
  otherPlugins?: string[];
  /** Top-level keys of `opencode.json`, in the dialect of this line. */
  config?: object;
  /** Further models, or other prices and limits for the built-in ones. */
  models?: Record<string, Partial<ModelSpec>>;
  env?: Record<string, string>;
}

export interface SessionOptions {
  /** The project's files. */
  files?: Files;
  /** The project's `.opencode/dcp.jsonc`. */
  dcp?: string | object;
  /** The project's `opencode.json`. */
  config?: object;
  model?: string;
  /** An existing project to work in, instead of a new one. */
  directory?: string;
}

export const SWITCHED_OFF =
  "AUTOUPDATE MODELS_FETCH FREE_MODELS DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS";

/** Without these, OpenCode 1 installs its plugin SDK into every config folder. */
const NOTHING_TO_INSTALL: Files = {
  "node_modules/.keep": "",
  "package-lock.json": { packages: { "": { dependencies: { "@opencode-ai/plugin": "1.19.6" } } } },
};

/** A real OpenCode server in a home folder of its own, whose only provider is a scripted model. */
export class Host {
  readonly driver: Driver;
  readonly model: ScriptedModel;
  /** Everything that the server announced, across restarts. */
  readonly events: any[] = [];
  home = "";
  server!: Server;
  private readonly models: Record<string, ModelSpec>;
  private projectCount = 0;

  constructor(
    readonly line: Line,
    private readonly options: HostOptions = {},
  ) {
    this.driver = line === 1 ? opencode1 : opencode2;
    this.models = catalog(options.models);
    this.model = new ScriptedModel(this.models);
  }

  /** The whole environment of the host, also for running its terminal UI or our CLI beside it. */
  get env() {
    return {
      PATH: [dirname(rgPath), process.env.PATH].join(delimiter),
      HOME: this.home,
      TMPDIR: join(this.home, "tmp"),
      XDG_CONFIG_HOME: join(this.home, ".config"),
      XDG_DATA_HOME: join(this.home, ".local/share"),
      XDG_STATE_HOME: join(this.home, ".local/state"),
      XDG_CACHE_HOME: join(this.home, ".cache"),
      OPENCODE_SERVER_PASSWORD: PASSWORD,
      ...Object.fromEntries(SWITCHED_OFF.split(" ").map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      npm_config_offline: "true",
      ...this.options.env,
    };
  }

  get toasts(): string[] {
    return this.events.flatMap((event) => this.driver.toastOf(event) ?? []);
  }

  async start() {
    this.home = scratchFolder();
    mkdirSync(this.env.TMPDIR);
    await this.model.start();
    const config = this.driver.config({
      modelUrl: this.model.url,
      models: this.models,
      model: this.modelRef(SONNET),
      plugins: this.plugins(),
    });
    writeFiles(join(this.env.XDG_CONFIG_HOME, "opencode"), {
      ...NOTHING_TO_INSTALL,
      "opencode.json": { ...config, ...this.options.config },
      ...(this.options.dcp !== undefined && { "dcp.jsonc": this.options.dcp }),
    });
    await this.launch();
    return this;
  }

  /** Ends the process and starts another on the same data. Sessions stay usable. */
  async restart(signal: NodeJS.Signals = "SIGTERM") {
    await this.server.stop(signal);
    await this.launch();
  }

  async stop() {
    await this.server?.stop("SIGKILL");
    this.model.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Opens a session in a new project, which is far cheaper than a new host. */
  async session({ files = {}, dcp, config, model = SONNET, directory }: SessionOptions = {}) {
    directory ??= join(this.home, `project-${++this.projectCount}`);
    writeFiles(directory, { ...files, ...(config && { "opencode.json": config }) });
    if (dcp !== undefined) writeFiles(directory, { ".opencode/dcp.jsonc": dcp });
    if (dcp !== undefined || Object.keys(files).some((name) => name.startsWith(".opencode/"))) {
      writeFiles(join(directory, ".opencode"), NOTHING_TO_INSTALL);
    }
    const id = await this.driver.create({ directory, api: (...call) => this.server.api(directory, ...call) });
    return new Session(this, id, directory, model);
  }

  /** Runs the `opencode` command and returns what it printed. */
  async run(args: string[], cwd = this.home) {
    // Into a file, because OpenCode can exit before a pipe has drained.
    const path = join(this.env.TMPDIR, "stdout");
    const stdout = openSync(path, "w");
    const [code] = await once(
      spawn(this.driver.binary, args, { cwd, env: this.env, stdio: ["ignore", stdout, "ignore"] }),
      "exit",
    );
    closeSync(stdout);
    if (code !== 0) throw new Error(`opencode ${args.join(" ")} exited with ${code}`);
    return readFileSync(path, "utf8");
  }

  modelRef(modelID: string): ModelRef {
    if (!this.models[modelID]) throw new Error(`Add ${modelID} to the host's "models" first.`);
    return { providerID: providerOf(this.models[modelID]), modelID };
  }

  private plugins() {
    const { plugin = this.snapshot(), pluginOptions, otherPlugins = [] } = this.options;
    const ours = plugin ? [{ spec: plugin, options: pluginOptions }] : [];
    return [...ours, ...otherPlugins.map((spec) => ({ spec }))];
  }

  private snapshot() {
    const folder = join(this.home, "dcp-kernel");
    snapshotSources(folder);
    return pathToFileURL(folder).href;
  }

  private async launch() {
    this.server = new Server(this.driver, this.home, this.env);
    await this.server.connect((event) => this.events.push(event));
  }
}
