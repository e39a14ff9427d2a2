import { createFeatures } from "../../host-shared/features.ts";
import type { Features } from "../../host-shared/features.ts";
import type { TerminalMessage } from "../../host-opencode/terminal-channel.ts";
import { ConfigSource, type Call, type Conversation } from "../../kernel/index.ts";
import { call, startChat, type AppOptions, type Chat } from "../kernel/chat.ts";

const USAGE = { input: 0, cacheRead: 20_000, cacheWrite: 0, output: 10 };

/** The tools, commands and notifications on a real kernel, with this class in OpenCode's place. */
export class Desk {
  features!: Features;
  cap = { lines: 2000, bytes: 51_200 };
  traits: Partial<Conversation> = {};
  readonly toasts: string[] = [];
  readonly posted: string[] = [];
  readonly terminal: TerminalMessage[] = [];

  constructor(readonly chat: Chat) {}

  async open(values: AppOptions["config"] = {}) {
    const config = ConfigSource.of(values);
    this.features = createFeatures({
      config,
      settings: (await config.current()).config,
      kernel: () => this.chat.app.kernel,
      host: {
        loadConversation: async () => this.conversation(),
        outputCap: async () => this.cap,
        toast: (message) => this.toasts.push(message),
        postNotice: (_, text) => this.posted.push(text),
        sendToTerminal: (message) => this.terminal.push(message),
      },
    });
    return this;
  }

  conversation(): Conversation {
    const { id, model, messages } = this.chat;
    return { sessionId: id, model, messages: [...messages], ...this.traits };
  }

  /** One step per call. */
  async work(...calls: Call[]) {
    for (const each of calls) await this.chat.step(each);
  }

  endTurn(usage = USAGE) {
    this.chat.add("assistant", { texts: ["Done."], usage });
  }

  /** The model calls a tool, and the request with its reply goes out. */
  async use(tool: string, input: Record<string, unknown>) {
    const { messages } = this.chat.add("assistant", {});
    const { text } = await this.execute(tool, input);
    messages.push({ ...messages.pop()!, calls: [call(tool, input, text)] });
    return { reply: text, ...(await this.chat.send()) };
  }

  async execute(name: string, input: Record<string, unknown>) {
    const caller = { sessionId: this.chat.id, messageId: this.chat.messages.at(-1)!.id };
    const reply = await this.features.tools.find((tool) => tool.name === name)!.execute(input, caller);
    return typeof reply === "string" ? { text: reply } : reply;
  }

  /** What the user sees after typing `/dcp` and this. */
  async type(args: string) {
    return (await this.features.command!.run(this.chat.id, args)).text!;
  }
}

export async function openDesk(...args: Parameters<typeof startChat>) {
  return new Desk(await startChat(...args)).open(args[0]?.config);
}
