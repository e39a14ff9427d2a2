import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Script } from "../model/script.ts";
import type { Target } from "./driver.ts";
import type { Host } from "./host.ts";

export interface PromptOptions {
  /** Switches the session to this model. */
  model?: string;
  agent?: string;
  /** Lets the provider answer "prompt is too long" without failing the test. */
  mayOverflow?: boolean;
  /** Files of the project to attach. */
  files?: string[];
}

/** One conversation, driven as a user would. An action throws if the provider refused a request. */
export class Session implements Target {
  constructor(
    private readonly host: Host,
    readonly id: string,
    readonly directory: string,
    private model: string,
  ) {}

  readonly api: Target["api"] = (...call) => this.host.server.api(this.directory, ...call);

  /** What the provider received for the agent's own steps. */
  get requests() {
    return this.received("agent");
  }

  /** What the provider was asked to summarise. */
  get compactions() {
    return this.received("compaction");
  }

  get lastRequest() {
    return this.requests.at(-1)!;
  }

  /** Runs one turn, in which the model follows `script`, and returns that turn's requests. */
  async prompt(
    text: string,
    script: Script = [],
    { model, agent, mayOverflow, files = [] }: PromptOptions = {},
  ) {
    this.model = model ?? this.model;
    const earlier = this.requests.length;
    const attached = files.map((name) => ({ name, uri: pathToFileURL(join(this.directory, name)).href }));
    this.host.model.play(this.id, script);
    await this.host.driver.prompt(this, text, this.host.modelRef(this.model), agent, attached);
    this.host.model.assertNoRefusal({ mayOverflow });
    // OpenCode carries on without a broken plugin, and a test that expects no change would then pass.
    const [failure] = await this.host.driver.pluginFailures(this, this.host.events);
    if (failure) throw new Error(failure);
    if (this.requests.length === earlier) {
      const errors = (await this.stored()).flatMap((message) => message.error ?? []);
      throw new Error(`The prompt never reached the model. ${errors.join("\n")}\n${this.host.server.output}`);
    }
    return this.requests.slice(earlier);
  }

  /** Types a line such as "/dcp sweep 3" and returns what it showed in the transcript. */
  async command(line: string, script?: Script) {
    const [, name, text] = /^\/(\S+) ?(.*)$/s.exec(line)!;
    const earlier = (await this.notices()).length;
    if (script) this.host.model.play(this.id, script);
    await this.host.driver.command(this, name, text, this.host.modelRef(this.model));
    this.host.model.assertNoRefusal();
    return (await this.notices()).slice(earlier).join("\n");
  }

  async compact() {
    await this.host.driver.compact(this, this.host.modelRef(this.model));
    this.host.model.assertNoRefusal();
  }

  abort() {
    return this.host.driver.abort(this);
  }

  /** Copies the whole history, or what precedes the prompt with this text. */
  async fork(beforePrompt?: string) {
    const boundary = beforePrompt && (await this.idOfPrompt(beforePrompt));
    return this.sibling(await this.host.driver.fork(this, boundary));
  }

  /** Undoes the prompt with this text, by default the last, and everything after it. */
  async revert(prompt?: string) {
    await this.host.driver.revert(this, await this.idOfPrompt(prompt));
  }

  redo() {
    return this.host.driver.redo(this);
  }

  delete() {
    return this.host.driver.delete(this);
  }

  async subagents() {
    return (await this.host.driver.children(this)).map((id) => this.sibling(id));
  }

  /** The stored messages, in the host's own format. */
  history() {
    return this.host.driver.history(this);
  }

  async storedResults() {
    return (await this.stored()).flatMap((message) => message.results);
  }

  /** Command output and chat notices. */
  async notices() {
    return (await this.stored()).flatMap((message) => message.notices);
  }

  /** What the host's export command prints. */
  export() {
    return this.host.run(this.host.driver.exportArguments(this.id), this.directory);
  }

  /** Another session of the same project. */
  sibling(id: string) {
    return new Session(this.host, id, this.directory, this.model);
  }

  private received(kind: string) {
    return this.host.model.requests.filter(
      (request) => request.sessionId === this.id && request.kind === kind,
    );
  }

  private async stored() {
    return (await this.history()).map(this.host.driver.readStored);
  }

  private async idOfPrompt(text?: string) {
    const message = (await this.stored()).findLast(({ prompt }) => prompt && prompt === (text ?? prompt));
    if (!message) throw new Error(`The session has no such prompt: ${text}`);
    return message.id;
  }
}
