/** A session driven through the real kernel, real workers and real files, without a host. */
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { describe as describeCall, EQUIVALENT_TOOLS } from "../../host-shared/index.ts";
import { ConfigSource, createKernel } from "../../kernel/index.ts";
import type { Call, Conversation, Kernel, Message, Model, Notice } from "../../kernel/index.ts";
import { Pool } from "../../kernel/workers/pool.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";

// Keeps the workers warm from one test of a file to the next.
const pool = Pool.acquire();
afterAll(() => pool.release());

export const PROJECT = "/project";
export const SONNET: Model = {
  providerId: "anthropic",
  modelId: "claude-sonnet-4-5",
  prices: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
  inputLimit: 1_000_000,
};
export const BOUND_OPUS: Model = { ...SONNET, modelId: "claude-opus-5-5" };

export const fixture = (name: string) => new URL(`./fixtures/${name}.js`, import.meta.url).href;
export const DEDUPLICATION = BUILT_IN_STRATEGIES.find((address) => address.includes("deduplication"))!;

export function text(name: string, lines = 100) {
  return Array.from(
    { length: lines },
    (_, n) => `export const ${name}_${n} = compute("${name}", ${n});`,
  ).join("\n");
}

export function call(tool: string, input: Call["input"], result: string, more: Partial<Call> = {}): Call {
  return { providerId: "call_0", tool, input, result, status: "completed", attachments: [], ...more };
}

export function read(path: string, input = {}, content = text(path.replace(/\W/g, ""))) {
  const lines = content.split("\n").map((line, n) => `${n + 1}: ${line}`);
  const body = `${lines.join("\n")}\n\n(End of file - total ${lines.length} lines)`;
  const result = `<path>${PROJECT}/${path}</path>\n<type>file</type>\n<content>\n${body}\n</content>`;
  return call("read", { filePath: path, ...input }, result);
}

export const run = (command: string, input = {}, output = text(command.replace(/\W/g, ""))) =>
  call("bash", { command, ...input }, output);

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "dcp-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface AppOptions {
  config?: Record<string, unknown>;
  strategies?: string[];
  dataDirectory?: string;
  prompt?: string;
  canFold?: boolean;
}

/** One process's kernel. */
export class App {
  readonly notices: Notice[] = [];
  readonly dataDirectory: string;
  now = Date.UTC(2027, 0, 1);
  kernel: Kernel;

  constructor(private options: AppOptions = {}) {
    this.dataDirectory = options.dataDirectory ?? scratch();
    this.kernel = this.start();
    onTestFinished(() => this.kernel.dispose());
  }

  get problems() {
    return this.notices.flatMap((notice) => (notice.kind === "problem" ? notice.message : []));
  }

  async restart(options: AppOptions = {}) {
    await this.kernel.dispose();
    this.options = { ...this.options, ...options };
    this.kernel = this.start();
  }

  /** Lets every cache expire. */
  pause() {
    this.now += 24 * 3600_000;
  }

  private start() {
    const { config, strategies = [DEDUPLICATION, fixture("remove-marked")], prompt } = this.options;
    return createKernel({
      directory: PROJECT,
      dataDirectory: this.dataDirectory,
      config: ConfigSource.of({
        // A busy machine must not decide a test.
        workers: { deadlineMs: 50_000, strategyTimeoutMs: 20_000 },
        tools: { settings: { nudgeEnabled: false } },
        ...config,
      }),
      strategies,
      prompt,
      now: () => this.now,
      host: {
        describe: (each) => describeCall(each, PROJECT),
        equivalentTools: EQUIVALENT_TOOLS,
        canFold: this.options.canFold,
        notify: (notice) => this.notices.push(notice),
      },
    });
  }
}

export interface Sent {
  /** Every block in the order of the wire. */
  blocks: string[];
  calls: Call[];
  results: string[];
  reasoning: string[];
  notes: string[];
}

let chats = 0;

export class Chat {
  messages: Message[] = [];
  model = SONNET;
  thinks = false;
  private count = 0;

  constructor(
    public app = new App(),
    readonly id = `ses_${++chats}`,
    private readonly traits: Partial<Conversation> = {},
  ) {}

  get ledgerFile() {
    const sessions = join(this.app.dataDirectory, "sessions");
    return join(
      sessions,
      readdirSync(sessions).find((name) => name.startsWith(`${this.id}-`))!,
      "ledger",
    );
  }

  add(role: Message["role"], content: Partial<Message>) {
    const id = `msg_${this.id}_${++this.count}`;
    const model = role === "assistant" ? this.model : undefined;
    const reasoning = role === "assistant" && this.thinks ? [`thought ${this.count}`] : [];
    const time = (this.app.now += 1000);
    this.messages.push({
      id,
      role,
      time,
      model,
      texts: [],
      reasoning,
      attachments: 0,
      calls: [],
      ...content,
    });
    return this;
  }

  /** The user speaks, and the request goes out. */
  say(words = "Go on.") {
    return this.add("user", { texts: [words] }).send();
  }

  /** The model calls tools, and the request with their results goes out. */
  step(...calls: Call[]) {
    return this.add("assistant", { calls: calls.map((each) => ({ ...each })) }).send();
  }

  /** The model ends its turn, the cache expires, and the user speaks again. */
  resume() {
    this.add("assistant", { texts: ["Done."] });
    this.app.pause();
    return this.say();
  }

  /** Replaces all but the last `tail` messages with a summary. */
  compact(tail: number) {
    const kept = this.messages.slice(this.messages.length - tail);
    this.messages = [];
    this.add("user", { texts: ["What did we do so far?"] });
    this.add("assistant", { texts: ["A summary."], reasoning: [], isSummary: true });
    this.messages.push(...kept);
  }

  fork(messages = this.messages.length) {
    const fork = new Chat(this.app);
    Object.assign(fork, { model: this.model, thinks: this.thinks });
    fork.messages = this.messages
      .slice(0, messages)
      .map((message) => ({ ...message, id: `${fork.id}_${message.id}` }));
    return fork;
  }

  async send(method: "prepare" | "project" | "beforeCompaction" = "prepare"): Promise<Sent> {
    const messages = structuredClone(this.messages);
    const conversation = {
      sessionId: this.id,
      model: this.model,
      messages,
      pruningTools: ["discard", "extract"] as const,
      ...this.traits,
    };
    const { rewrites, withoutReasoning, folded, notes } = await this.app.kernel[method](conversation);
    expect(messages).toEqual(this.messages);

    const sent: Sent = { blocks: [], calls: [], results: [], reasoning: [], notes: [...notes.values()] };
    for (const message of messages) {
      const note = notes.has(message) ? [notes.get(message)!] : [];
      if (folded.has(message)) {
        sent.blocks.push(...note);
        continue;
      }
      const reasoning = withoutReasoning.has(message) ? [] : message.reasoning;
      const calls = message.calls.map((original) => {
        const { result = original.result, dropAttachments, omitArguments } = rewrites.get(original) ?? {};
        const input = Object.entries(original.input).filter(([name]) => !omitArguments?.includes(name));
        const attachments = dropAttachments ? [] : original.attachments;
        return { ...original, result, attachments, input: Object.fromEntries(input) };
      });
      sent.reasoning.push(...reasoning);
      sent.calls.push(...calls);
      sent.results.push(...calls.map(({ result }) => result));
      sent.blocks.push(...reasoning, ...message.texts, ...calls.map((each) => JSON.stringify(each)), ...note);
    }
    return sent;
  }
}

/** A chat whose first prompt has gone out. */
export async function startChat(
  options: AppOptions = {},
  traits: Partial<Pick<Chat, "model" | "thinks">> = {},
) {
  const chat = Object.assign(new Chat(new App(options)), traits);
  await chat.say("Start.");
  return chat;
}

export function expectPrefix(later: Sent, earlier: Sent) {
  expect(later.blocks.slice(0, earlier.blocks.length)).toEqual(earlier.blocks);
}

export const isPointer = (result = "") => /^\[dcp [^\n]*\]\n\[dcp #\d+ [^\n]*\]$/.test(result);
export const isRemoved = (result = "") => /^\[dcp #\d+ [^\n]*removed[^\n]*\]$/.test(result);
