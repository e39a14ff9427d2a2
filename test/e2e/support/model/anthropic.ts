import type { Block, Content, Usage } from "./request.ts";
import type { Wire } from "./wire.ts";

const asList = (content: any): any[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

function readContent(part: any): Content {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text };
    case "thinking":
      return { type: "thinking", text: part.thinking, signature: part.signature };
    case "tool_use":
      return { type: "call", id: part.id, tool: part.name, input: part.input };
    case "tool_result": {
      const inner = asList(part.content);
      const texts = inner.filter((item) => item.type === "text").map((item) => item.text);
      return {
        type: "result",
        id: part.tool_use_id,
        text: texts.join("\n"),
        isError: part.is_error === true,
        attachments: inner.length - texts.length,
      };
    }
    default:
      return { type: "attachment", data: JSON.stringify(part.source) };
  }
}

const place = (part: any, role: Block["role"], message: number) => ({
  role,
  message,
  breakpoint: Boolean(part.cache_control),
});

function startAndDeltas(part: Content): [object, ...object[]] {
  if (part.type === "call") {
    return [
      { type: "tool_use", id: part.id, name: part.tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(part.input) },
    ];
  }
  if (part.type === "thinking") {
    return [
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: part.text },
      { type: "signature_delta", signature: part.signature },
    ];
  }
  return [
    { type: "text", text: "" },
    { type: "text_delta", text: (part as { text: string }).text },
  ];
}

const writeUsage = (usage: Usage) => ({
  input_tokens: usage.input,
  cache_read_input_tokens: usage.cacheRead,
  cache_creation_input_tokens: usage.cacheWrite,
  output_tokens: usage.output,
});

/** The Messages API. */
export const anthropic: Wire = {
  protocol: "anthropic",

  read: (body) => [
    ...(body.tools ?? []).map((tool: any) => ({
      type: "tool",
      name: tool.name,
      description: tool.description,
      schema: tool.input_schema,
      ...place(tool, "system", -1),
    })),
    ...asList(body.system).map((part) => ({ ...readContent(part), ...place(part, "system", -1) })),
    ...body.messages.flatMap(({ role, content }: any, index: number) =>
      asList(content).map((part) => ({ ...readContent(part), ...place(part, role, index) })),
    ),
  ],

  stream(request, reply) {
    const usage = writeUsage(request.usage);
    const message = { id: "msg_scripted", type: "message", role: "assistant", model: request.model };
    const stop_reason = reply.some((part) => part.type === "call") ? "tool_use" : "end_turn";
    const events = [
      { type: "message_start", message: { ...message, content: [], usage } },
      ...reply.flatMap((part, index) => {
        const [content_block, ...deltas] = startAndDeltas(part);
        return [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
      { type: "message_stop" },
    ];
    return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  },
};
