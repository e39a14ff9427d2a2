import { spawn, type ChildProcess } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { CHECKOUT, scratchFolder, snapshotSources, writeFiles, type Files } from "../files.ts";
import { catalog, providerOf, SONNET, type ModelSpec } from "../model/catalog.ts";
import type { Script } from "../model/script.ts";
import { ScriptedModel, UNNAMED_SESSION } from "../model/scripted-model.ts";
import { runToEnd } from "../package/checkout.ts";
import type { PromptOptions } from "./session.ts";

export const PI = join(CHECKOUT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export interface PiOptions {
  /** The project's files. */
  files?: Files;
  /** Files in pi's own folder, such as `dcp.jsonc`. */
  user?: Files;
  /** Keys of pi's `settings.json`. */
  settings?: object;
  /** The package that the settings list: a copy of the sources by default, nothing if `false`. */
  plugin?: string | false;
  models?: Record<string, Partial<ModelSpec>>;
  model?: string;
}

/** pi moves in its tree only from its terminal or from an extension. */
const TREE_EXTENSION = `export default (pi) =>
  pi.registerCommand("goto", { handler: async (id, context) => void (await context.navigateTree(id)) });`;

function providers(models: Record<string, ModelSpec>, url: string) {
  const all: Record<string, any> = {};
  for (const [id, spec] of Object.entries(models)) {
    const { protocol, cost, limit } = spec;
    const api = protocol === "openai" ? "openai-completions" : "anthropic-messages";
    const baseUrl = protocol === "openai" ? url : new URL(url).origin;
    const sizes = { contextWindow: limit.context, maxTokens: limit.output };
    all[providerOf(spec)] ??= { api, baseUrl, apiKey: "scripted-api-key", models: [] };
    all[providerOf(spec)].models.push({ id, cost, ...sizes, reasoning: true, input: ["text", "image"] });
  }
  return all;
}

/** A real pi in a home folder of its own, whose only provider is a scripted model. It is driven over RPC. */
export class Pi {
  readonly home = scratchFolder();
  readonly directory = join(this.home, "project");
  readonly env = { PATH: process.env.PATH, HOME: this.home, PI_OFFLINE: "1" };
  readonly model: ScriptedModel;
  /** Everything that pi announced, across restarts. */
  readonly events: any[] = [];
  private readonly models: Record<string, ModelSpec>;
  private readonly bus = new EventEmitter();
  private process: ChildProcess | undefined;

  constructor(private readonly options: PiOptions = {}) {
    this.models = catalog(options.models);
    this.model = new ScriptedModel(this.models);
  }

  get requests() {
    return this.model.requests.filter(({ kind }) => kind === "agent");
  }

  get compactions() {
    return this.model.requests.filter(({ kind }) => kind === "compaction");
  }

  get lastRequest() {
    return this.requests.at(-1)!;
  }

  /** Toasts and the answers of commands. */
  get notices(): string[] {
    return this.events.flatMap(({ method, message }) => (method === "notify" ? message : []));
  }

  get status(): string | undefined {
    return this.events.findLast(({ method }) => method === "setStatus")?.statusText;
  }

  /** Writes the home folder and the project. */
  async setUp() {
    const { files = {}, user, settings, model = SONNET, plugin = this.snapshot() } = this.options;
    await this.model.start();
    writeFiles(this.directory, files);
    writeFiles(join(this.home, ".pi/agent"), {
      "models.json": { providers: providers(this.models, this.model.url) },
      "settings.json": {
        defaultProvider: providerOf(this.models[model]),
        defaultModel: model,
        packages: plugin ? [plugin] : [],
        ...settings,
      },
      "extensions/tree.js": TREE_EXTENSION,
      ...user,
    });
    return this;
  }

  /** Runs the `pi` command to its end, and returns what it printed. */
  run(...args: string[]) {
    return runToEnd(process.execPath, [PI, ...args], this.directory, this.env);
  }

  async launch(...args: string[]) {
    const options = { cwd: this.directory, env: this.env };
    const child = spawn(process.execPath, [PI, "--mode", "rpc", ...args], options);
    this.process = child;
    let complaints = "";
    child.stderr.on("data", (chunk) => (complaints += chunk));
    child.on("exit", () => this.bus.emit("event", { type: "exit", complaints }));
    createInterface(child.stdout).on("line", (line) => {
      this.events.push(JSON.parse(line));
      this.bus.emit("event", this.events.at(-1));
    });
    await this.send({ type: "get_state" });
    return this;
  }

  /** Waits for pi to end by itself, which it does when its input closes. */
  async quit() {
    this.process!.stdin!.end();
    await once(this.process!, "exit");
  }

  async restart(...args: string[]) {
    await this.quit();
    await this.launch("--continue", ...args);
  }

  stop() {
    this.process?.kill("SIGKILL");
    this.model.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Runs one turn, in which the model follows `script`, and returns that turn's requests. */
  async prompt(message: string, script: Script = [], { mayOverflow }: PromptOptions = {}) {
    const earlier = this.requests.length;
    this.model.play(UNNAMED_SESSION, script);
    await Promise.all([this.next("agent_settled"), this.send({ type: "prompt", message })]);
    this.model.assertNoRefusal({ mayOverflow });
    // pi carries on without a broken extension, and a test that expects no change would then pass.
    const failure = this.events.find(({ type }) => type === "extension_error");
    if (failure) throw new Error(failure.error);
    return this.requests.slice(earlier);
  }

  /** Types a line such as "/dcp sweep 3" and returns what it showed. */
  async command(message: string) {
    const earlier = this.notices.length;
    await this.send({ type: "prompt", message });
    return this.notices.slice(earlier).join("\n");
  }

  /** The id of the newest entry of the present branch, for `/goto`. */
  async leaf(): Promise<string> {
    return (await this.send({ type: "get_entries" })).leafId;
  }

  async send(command: object) {
    const answered = this.next("response");
    this.process!.stdin!.write(`${JSON.stringify(command)}\n`);
    const { success, data, error } = await answered;
    if (!success) throw new Error(error);
    return data;
  }

  private async next(type: string) {
    for await (const [event] of on(this.bus, "event")) {
      if (event.type === type) return event;
      if (event.type === "exit") throw new Error(`pi has ended:\n${event.complaints}`);
    }
  }

  private snapshot() {
    const folder = join(this.home, "dcp-kernel");
    snapshotSources(folder);
    return folder;
  }
}

/** For the running test alone. It is not launched yet. */
export function setUpPi(options?: PiOptions) {
  const pi = new Pi(options);
  onTestFinished(() => pi.stop());
  return pi.setUp();
}
