import { createHash } from "node:crypto";

export type Protocol = "anthropic" | "openai";

export type Content =
  | { type: "text"; text: string }
  | { type: "thinking"; text: string; signature?: string }
  | { type: "call"; id: string; tool: string; input: any }
  | { type: "result"; id: string; text: string; isError: boolean; attachments: number }
  | { type: "attachment"; data: string };

/** One piece of a prompt, in the order in which a provider caches: tools, system text, messages. */
export type Block = (Content | { type: "tool"; name: string; description: string; schema: any }) & {
  role: "system" | "user" | "assistant";
  /** Index in the body's `messages`, or -1 for what stands outside it. */
  message: number;
  breakpoint: boolean;
};

export interface Usage {
  /** Neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface SentCall {
  id: string;
  tool: string;
  input: any;
  result: string;
  isError: boolean;
  attachments: number;
}

export const digest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** A block as the model sees it: cache markers may move without changing the prompt. */
export const fingerprint = (block: Block) => JSON.stringify({ ...block, breakpoint: undefined });

/** What the provider received, the same for either protocol. */
export class ModelRequest {
  sessionId = "";
  kind: "agent" | "compaction" = "agent";
  usage: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  /** Why the provider answered with an error, if it did. */
  refusal?: string;

  constructor(
    readonly protocol: Protocol,
    readonly body: any,
    readonly blocks: Block[],
  ) {}

  get model(): string {
    return this.body.model;
  }

  /** The size of the whole prompt, cached or not. */
  get tokens() {
    return this.usage.input + this.usage.cacheRead + this.usage.cacheWrite;
  }

  get tools() {
    return this.ofType("tool").map((tool) => tool.name);
  }

  get system() {
    return this.texts("system").join("\n");
  }

  /** Each call with its result, oldest first. */
  get calls(): SentCall[] {
    const results = this.ofType("result");
    return this.ofType("call").map(({ id, tool, input, message }) => {
      const { text, isError, attachments } = results.find((r) => r.id === id && r.message > message)!;
      return { id, tool, input, result: text, isError, attachments };
    });
  }

  /** The user's messages, without those that we add. */
  get prompts() {
    return this.texts("user").filter((text) => !text.startsWith("[dcp"));
  }

  get results() {
    return this.calls.map((call) => call.result);
  }

  /** Every text, thought and result in one string, to ask whether something reached the model at all. */
  get text() {
    return this.blocks.flatMap((block) => ("text" in block ? block.text : [])).join("\n");
  }

  texts(role: Block["role"]) {
    return this.ofType("text").flatMap((block) => (block.role === role ? block.text : []));
  }

  ofType<T extends Block["type"]>(type: T) {
    return this.blocks.filter((block): block is Block & { type: T } => block.type === type);
  }

  /** Whether this request begins with all of `earlier`, byte for byte. */
  startsWith(earlier: ModelRequest) {
    return earlier.blocks.every(
      (block, index) => index < this.blocks.length && fingerprint(block) === fingerprint(this.blocks[index]),
    );
  }
}

/** The requests that do not begin with the one before them. */
export const cacheBreaks = (requests: ModelRequest[]) =>
  requests.filter((request, index) => index > 0 && !request.startsWith(requests[index - 1]));
