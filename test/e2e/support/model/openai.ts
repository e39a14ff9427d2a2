import type { Content } from "./request.ts";
import type { Wire } from "./wire.ts";

function readParts(content: any): Content[] {
  if (!content) return [];
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.map((part: any) =>
    part.type === "text"
      ? { type: "text", text: part.text }
      : { type: "attachment", data: JSON.stringify(part[part.type]) },
  );
}

function readMessage(message: any): Content[] {
  const parts = readParts(message.content);
  if (message.role === "tool") {
    const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
    const attachments = parts.length - texts.length;
    return [
      { type: "result", id: message.tool_call_id, text: texts.join("\n"), isError: false, attachments },
    ];
  }
  return [
    ...(message.reasoning_content ? [{ type: "thinking", text: message.reasoning_content }] : []),
    ...parts,
    ...(message.tool_calls ?? []).map((call: any) => ({
      type: "call",
      id: call.id,
      tool: call.function.name,
      input: JSON.parse(call.function.arguments),
    })),
  ];
}

const ROLES: Record<string, string> = { tool: "user", developer: "system" };

/** The Chat Completions API, with the `reasoning_content` of DeepSeek, Kimi and GLM. */
export const openai: Wire = {
  protocol: "openai",

  read: (body) => [
    ...(body.tools ?? []).map(({ function: tool }: any) => ({
      type: "tool",
      name: tool.name,
      description: tool.description,
      schema: tool.parameters,
      role: "system",
      message: -1,
      breakpoint: false,
    })),
    ...body.messages.flatMap((message: any, index: number) =>
      readMessage(message).map((content) => ({
        ...content,
        role: ROLES[message.role] ?? message.role,
        message: index,
        breakpoint: false,
      })),
    ),
  ],

  stream(request, reply) {
    const calls = reply.filter((part) => part.type === "call");
    const deltas = [
      { role: "assistant" },
      ...reply.flatMap((part) => (part.type === "thinking" ? { reasoning_content: part.text } : [])),
      ...reply.flatMap((part) => (part.type === "text" ? { content: part.text } : [])),
      ...calls.map(({ id, tool, input }, index) => ({
        tool_calls: [
          { index, id, type: "function", function: { name: tool, arguments: JSON.stringify(input) } },
        ],
      })),
    ];
    const usage = {
      prompt_tokens: request.tokens,
      prompt_tokens_details: { cached_tokens: request.usage.cacheRead },
      completion_tokens: request.usage.output,
      total_tokens: request.tokens + request.usage.output,
    };
    const chunks = [
      ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
      { choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }], usage },
    ];
    const header = { id: "chatcmpl-scripted", object: "chat.completion.chunk", model: request.model };
    const lines = [...chunks.map((chunk) => JSON.stringify({ ...header, ...chunk })), "[DONE]"];
    return lines.map((line) => `data: ${line}\n\n`).join("");
  },
};
