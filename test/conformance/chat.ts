/** The user and the model, at work in any host. */
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import type { PanelContent } from "../../host-shared/adapter.ts";
import type { Call, Usage } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { scratchFolder } from "../e2e/support/files.ts";
import { call, fixture, text } from "../kernel/chat.ts";
import {
  SONNET,
  type Driver,
  type Host,
  type HostSettings,
  type Session,
  type Stored,
  type World,
} from "./driver.ts";

export interface AppOptions extends HostSettings {
  config?: Record<string, unknown>;
  /** Otherwise only `deduplication` runs, and a strategy that removes the calls with `remove: true`. */
  builtIns?: boolean;
}

const builtIns = await Promise.all(BUILT_IN_STRATEGIES.map(async (url) => (await import(url)).default.name));
const PLAIN_STRATEGIES = {
  strategies: Object.fromEntries(builtIns.map((name) => [name, { enabled: name === "deduplication" }])),
  strategyModules: [fileURLToPath(fixture("remove-marked"))],
  tools: { settings: { nudgeEnabled: false } },
};

/** Only `fold` runs, and it leaves a turn's last call and its answer. */
export const FOLDING = {
  strategies: { ...PLAIN_STRATEGIES.strategies, fold: { enabled: true, recentSteps: 2 } },
};

const realNow = Date.now;

/** One installation of a host, in a home folder of its own and with a clock that the test moves. */
export class App implements World {
  readonly directory = scratchFolder();
  readonly dataDirectory = join(this.directory, "data", "dcp-kernel");
  readonly config: object;
  readonly chats: Chat[] = [];
  readonly toasts: string[] = [];
  /** The toasts that warn. */
  readonly problems: string[] = [];
  readonly posted: string[] = [];
  readonly prompts: string[] = [];
  readonly panels: PanelContent[] = [];
  readonly questions: string[] = [];
  /** Takes the place of every answer of the host's. */
  failure?: () => Promise<never>;
  now = Date.UTC(2027, 0, 1);
  driver!: Driver;

  constructor(
    readonly host: Host,
    readonly settings: AppOptions = {},
  ) {
    this.config = {
      // A busy machine must not decide a test.
      workers: { deadlineMs: 50_000, strategyTimeoutMs: 20_000 },
      ...(!settings.builtIns && PLAIN_STRATEGIES),
      ...settings.config,
    };
    onTestFinished(() => this.close());
  }

  async start() {
    vi.stubEnv("HOME", this.directory);
    vi.stubEnv("XDG_CONFIG_HOME", join(this.directory, "config"));
    vi.stubEnv("XDG_DATA_HOME", join(this.directory, "data"));
    Date.now = () => this.now;
    this.driver = await this.host.start(this);
    return this;
  }

  async restart() {
    await this.driver.stop();
    await this.start();
  }

  async close() {
    await this.driver?.stop();
    Date.now = realNow;
    vi.unstubAllEnvs();
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Lets every cache expire. */
  pause() {
    this.now += 24 * 3600_000;
  }

  session(id: string) {
    return this.chats.find((chat) => chat.id === id)!;
  }

  async answer<Value>(question: string, find: () => Value) {
    this.questions.push(question);
    return this.failure ? this.failure() : structuredClone(find());
  }

  toast(message: string, variant: string) {
    this.toasts.push(message);
    if (variant === "warning") this.problems.push(message);
  }

  post(notice: string) {
    this.posted.push(notice);
  }

  prompt(words: string) {
    this.prompts.push(words);
  }

  showPanel(content: PanelContent) {
    this.panels.push(content);
  }
}

const USAGE = { input: 0, cacheRead: 20_000, cacheWrite: 0, output: 10 };
let chatCount = 0;

export class Chat implements Session {
  readonly id = `ses_${++chatCount}`;
  messages: Stored[] = [];
  model = SONNET;
  isSubAgent = false;
  thinks = false;
  private count = 0;

  constructor(readonly app: App) {
    app.chats.push(this);
  }

  get ledgerFile() {
    const sessions = join(this.app.dataDirectory, "sessions");
    return join(
      sessions,
      readdirSync(sessions).find((name) => name.startsWith(`${this.id}-`))!,
      "ledger",
    );
  }

  /** A read in the host's format. */
  read(file: string, content = text(file.replace(/\W/g, ""))) {
    return this.app.host.read(file, content);
  }

  add(role: Stored["role"], content: Partial<Stored> = {}) {
    const id = `msg_${this.id}_${++this.count}`;
    const thinking = role === "assistant" && this.thinks ? `thought ${id}` : undefined;
    const message = {
      id,
      role,
      time: (this.app.now += 1000),
      model: this.model,
      thinking,
      calls: [],
      ...content,
    };
    this.messages.push(message);
    return message as Stored;
  }

  async send() {
    const request = await this.app.driver.request(this.id);
    const { blocks } = request;
    const outcomes = blocks.filter((block) => block.kind === "result");
    return {
      ...request,
      results: outcomes.map((result) => result.text),
      reasoning: blocks.filter((block) => block.kind === "thinking"),
      calls: blocks
        .filter((block) => block.kind === "call")
        .map(({ input }, at) => ({ input, attachments: outcomes[at].images })),
    };
  }

  /** The user speaks, and the request goes out. */
  say(words = "Go on.") {
    this.add("user", { text: words });
    return this.send();
  }

  /** The model calls tools, and the request with their results goes out. */
  step(...calls: Call[]) {
    this.add("assistant", { calls });
    return this.send();
  }

  /** One step per call. */
  async work(...calls: Call[]) {
    for (const each of calls) await this.step(each);
  }

  async endTurn(usage: Usage | undefined = USAGE) {
    this.add("assistant", { text: "Done.", usage });
    await this.app.driver.endTurn(this.id);
  }

  /** The model answers, the cache expires, and the user speaks again. */
  resume() {
    this.add("assistant", { text: "Done." });
    this.app.pause();
    return this.say();
  }

  /** Turns of three commands each, whose outputs are `text("t1c1")` and so on, and then a pause. */
  async workAndPause(turns: number, lines = 100) {
    for (let turn = 1; turn <= turns; turn++) {
      const job = (name: string) => call("bash", { command: name }, text(name, lines));
      await this.work(...[1, 2, 3].map((each) => job(`t${turn}c${each}`)));
      this.add("assistant", { text: `Answer ${turn}.` });
      if (turn === turns) this.app.pause();
      await this.say(`Prompt ${turn + 1}.`);
    }
    return this.send();
  }

  /** A summary takes the place of all but the last `tail` messages. */
  compact(tail: number) {
    this.add("user", { tail });
    this.add("assistant", { text: "Summary", thinking: undefined, isSummary: true });
  }

  /** Runs one of our tools in the name of the latest message. */
  execute(tool: string, input: object) {
    return this.app.driver.tool(this.id, this.messages.at(-1)!.id, tool, input);
  }

  /** The model calls one of our tools, and the request with its reply goes out. */
  async use(tool: string, input: Call["input"]) {
    const { calls } = this.add("assistant");
    const { text: reply, attachments } = await this.execute(tool, input);
    calls.push(call(tool, input, reply, { attachments }));
    return { reply, ...(await this.send()) };
  }

  /** The user stops the agent, and types `/dcp` and `args`. Gives the answer, or the prompt that it sends. */
  async type(args: string) {
    const { driver, posted, prompts } = this.app;
    await driver.endTurn(this.id);
    const earlier = posted.length;
    await driver.command(this.id, args);
    return prompts.pop() ?? vi.waitUntil(() => posted.length > earlier && posted.pop());
  }
}

export type Sent = Awaited<ReturnType<Chat["send"]>>;

/** A session without messages. */
export async function openChat(host: Host, options?: AppOptions) {
  return new Chat(await new App(host, options).start());
}

/** A session whose first prompt has gone out. */
export async function startChat(host: Host, options?: AppOptions, traits: Partial<Chat> = {}) {
  const chat = Object.assign(await openChat(host, options), traits);
  await chat.say("Start.");
  return chat;
}
