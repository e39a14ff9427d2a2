import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { serveOnLoopback } from "../loopback.ts";
import { anthropic } from "./anthropic.ts";
import type { ModelSpec } from "./catalog.ts";
import { openai } from "./openai.ts";
import { PromptCache, tokensOf } from "./prompt-cache.ts";
import { ModelRequest, type Block, type Content } from "./request.ts";
import type { Answer, Script } from "./script.ts";
import { findRefusal, sign } from "./strictness.ts";

export const TOO_LONG = "prompt is too long";

/** pi and Kilo do not send OpenCode's header, and run one session at a time here. */
export const UNNAMED_SESSION = "unnamed";

/** What the model answers when the host compacts a session. */
export const SUMMARY = ["Objective", "Work State", "Next Move"]
  .map((heading) => `## ${heading}\n- Scripted summary.`)
  .join("\n\n");

/** OpenCode ends a compaction request with a template for the summary, and pi has a system text for it. */
const asksForSummary = (request: ModelRequest) =>
  request.texts("user").at(-1)?.includes("</template>") || request.system.includes("summarization assistant");

/** A strict provider on loopback that answers each session from a script. */
export class ScriptedModel {
  url = "";
  readonly requests: ModelRequest[] = [];
  readonly cache = new PromptCache();
  /** Refusals and errors in scripts that no test has seen yet. */
  private faults: string[] = [];
  private readonly scripts = new Map<string, Script>();
  private readonly subagentScripts = new Map<string, Script>();
  private readonly reasonedCalls = new Map<string, Set<string>>();
  private callCount = 0;
  private server?: { close(): void };

  constructor(private readonly models: Record<string, ModelSpec>) {}

  async start() {
    const server = await serveOnLoopback((incoming, response) =>
      this.respond(incoming, response).catch((error) => this.refuse(response, error.stack)),
    );
    this.server = server;
    this.url = `${server.url}/v1`;
  }

  stop() {
    this.server?.close();
  }

  play(sessionId: string, script: Script) {
    this.scripts.set(sessionId, [...script]);
  }

  /** Throws if a request was refused since the last check. */
  assertNoRefusal({ mayOverflow = false } = {}) {
    const faults = this.faults.filter((fault) => !(mayOverflow && fault.startsWith(TOO_LONG)));
    this.faults = [];
    if (faults.length) throw new Error(`The provider refused a request: ${faults.join("; ")}`);
  }

  private async respond(incoming: IncomingMessage, response: ServerResponse) {
    const wire = incoming.url!.includes("/messages") ? anthropic : openai;
    const body = await json(incoming);
    const request = new ModelRequest(wire.protocol, body, wire.read(body));
    request.sessionId = String(incoming.headers["x-opencode-session-id"] ?? UNNAMED_SESSION);
    if (asksForSummary(request)) request.kind = "compaction";
    this.requests.push(request);

    request.usage = this.cache.bill(request);
    request.refusal = findRefusal(request, this.reasonedCallsOf(request)) ?? this.findOverflow(request);
    if (request.refusal) return this.refuse(response, request.refusal);

    const reply = this.compose(request, await this.nextAnswer(request));
    request.usage.output = reply.reduce((sum, part) => sum + tokensOf(part), 0);
    if (this.models[request.model].hidesUsage)
      request.usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(wire.stream(request, reply));
  }

  private refuse(response: ServerResponse, message: string) {
    this.faults.push(message);
    const code = message.startsWith(TOO_LONG) ? "context_length_exceeded" : undefined;
    response
      .writeHead(400, { "content-type": "application/json" })
      .end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message, code } }));
  }

  private findOverflow({ model, tokens }: ModelRequest) {
    const { context, input = context } = this.models[model].limit;
    return tokens > input ? `${TOO_LONG}: ${tokens} tokens > ${input} maximum` : undefined;
  }

  private reasonedCallsOf({ model }: ModelRequest) {
    if (!this.reasonedCalls.has(model)) this.reasonedCalls.set(model, new Set());
    return this.reasonedCalls.get(model)!;
  }

  private async nextAnswer(request: ModelRequest): Promise<Answer> {
    if (request.kind === "compaction") return SUMMARY;
    if (!this.scripts.has(request.sessionId)) {
      const prompt = request.texts("user").join("\n");
      const delegated = [...this.subagentScripts].findLast(([task]) => prompt.includes(task));
      this.play(request.sessionId, delegated?.[1] ?? []);
    }
    const step = this.scripts.get(request.sessionId)!.shift() ?? "Done.";
    return typeof step === "function" ? step(request) : step;
  }

  private compose(request: ModelRequest, answer: Answer): Content[] {
    const place = { role: "assistant", message: request.body.messages.length, breakpoint: false } as const;
    const reply: Block[] = [];
    for (const part of [answer].flat()) {
      if (typeof part === "string") {
        reply.push({ type: "text", text: part, ...place });
      } else if (part.type === "thinking") {
        reply.push({ ...part, signature: sign(part.text, [...request.blocks, ...reply]), ...place });
      } else {
        const [tool, input] = part.invoke(request);
        const id = `call_${++this.callCount}`;
        if (part.subagent) this.subagentScripts.set((input as any).prompt, part.subagent);
        if (reply.some(({ type }) => type === "thinking")) this.reasonedCallsOf(request).add(id);
        reply.push({ type: "call", id, tool, input, ...place });
      }
    }
    return reply as Content[];
  }
}
