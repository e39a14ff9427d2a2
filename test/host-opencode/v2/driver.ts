import plugin from "../../../host-opencode/server.ts";
import { request2, v2 } from "../builders.ts";
import { MODELS } from "../../conformance/stories/actions.ts";
import {
  costOf,
  limitOf,
  toExchange,
  type Block,
  type Driver,
  type Exchange,
  type Turn,
  type World,
} from "../../conformance/driver.ts";

const CHECKPOINT = "<conversation-checkpoint>\nSummary";

/** OpenCode 2 folds what a compaction keeps into the checkpoint's text. */
function visible(turns: Turn[]) {
  const question = turns.findLastIndex(({ tail }) => tail !== undefined);
  return turns.slice(Math.max(0, question)).filter(({ isSummary }) => !isSummary);
}

function contentOf({ output, exit, images }: Exchange) {
  const texts = exit ? [output, `Exited with code ${exit}`] : [output];
  return [...texts.map((text) => ({ type: "text", text })), ...images.map((uri) => ({ type: "file", uri }))];
}

function wordsOf({ thinking, text }: Turn) {
  return [
    ...(thinking ? [{ type: "reasoning", text: thinking }] : []),
    ...(text ? [{ type: "text", text }] : []),
  ];
}

function toStored(turn: Turn) {
  const { id, role, model, text, calls, tail } = turn;
  const time = { created: turn.time };
  if (role === "user") return { ...(tail === undefined ? v2.user(id, text) : v2.compaction(id)), time };
  const parts = calls.map((call) => {
    const { tool, input, status, output } = call;
    return v2.tool(
      tool,
      status === "error"
        ? { input, status, error: { message: output } }
        : { input, content: contentOf(call) },
    );
  });
  return {
    ...v2.assistant(id, [...wordsOf(turn), ...parts]),
    time,
    model: { providerID: "test", id: model },
    tokens: undefined,
  };
}

function toRequest(turn: Turn) {
  if (turn.role === "user") return [request2.user(turn.id, turn.text ?? CHECKPOINT)];
  const resultOf = (call: Exchange) =>
    call.status === "error"
      ? { type: "error", value: { error: { message: call.output }, content: [] } }
      : { type: "content", value: contentOf(call) };
  return request2.step(
    turn.id,
    turn.calls.map((call) => [call.tool, call.input, resultOf(call)]),
    wordsOf(turn),
  );
}

function toBlocks(messages: any[]): Block[] {
  return messages.flatMap(({ role, content }) =>
    content.map(({ type, text, name: tool, input, result }: any): Block => {
      if (type === "tool-call") return { kind: "call", tool, input };
      if (type !== "tool-result") return { kind: type === "reasoning" ? "thinking" : role, text };
      const items =
        result.type === "content" ? result.value : [{ text: result.value.error?.message ?? result.value }];
      return {
        kind: "result",
        tool,
        text: items.flatMap((item: any) => item.text ?? []).join("\n"),
        failed: result.type === "error",
        images: items.flatMap((item: any) => item.uri ?? []),
      };
    }),
  );
}

export function openCode2(world: World): Driver {
  const hooks: Record<string, any> = {};
  const tools: Record<string, any> = {};
  let command: any;
  const context = {
    app: { version: "2.2.5" },
    location: { directory: world.directory },
    options: world.options,
    model: {
      list: async () => ({
        data: MODELS.map((id) => ({ id, providerID: "test", cost: [costOf(id)], limit: limitOf(id) })),
      }),
    },
    event: { subscribe: () => [] },
    session: {
      hook: async (name: string, hook: any) => (hooks[name] = hook),
      get: async ({ sessionID }: any) => ({
        model: { providerID: "test", id: world.stored(sessionID).at(-1)!.model },
      }),
      context: async ({ sessionID }: any) => structuredClone(visible(world.stored(sessionID)).map(toStored)),
      synthetic: async ({ text, resume }: any) =>
        (text || resume) && world.problems.push("a notice reached the model"),
    },
    tool: {
      transform: async (edit: any) => edit({ add: (tool: any) => (tools[tool.name] = tool) }),
      hook: async () => {},
    },
    command: { transform: async (edit: any) => edit({ add: (added: any) => (command = added) }) },
    rpc: {
      register: async () => ({
        events: {
          emit: async (_: string, { variant, message }: any) =>
            variant === "warning" && world.problems.push(message),
        },
      }),
    },
  };
  let stop: any;

  return {
    start: async () => void (stop = await plugin.setup(context as any)),
    stop: () => stop(),
    async request(sessionID, model) {
      const whole = visible(world.stored(sessionID)).flatMap(toRequest);
      const request = {
        sessionID,
        model: { providerID: "test", id: model },
        system: [],
        tools: { ...tools },
        messages: structuredClone(whole),
      };
      await hooks.context(request);
      const opening = JSON.stringify([request.system, request.tools]);
      return { sent: { opening, blocks: toBlocks(request.messages) }, whole: toBlocks(whole) };
    },
    async tool(sessionID, messageID, name, input) {
      const { content } = await tools[name].execute(input, { sessionID, messageID });
      return content[0].text ?? content;
    },
    command: (sessionID, text) => command.execute({ sessionID, prompt: { text } }),
    exchange: (action) =>
      toExchange(action, {
        pathArgument: "path",
        shell: "shell",
        task: "subagent",
        readOutput: (file, numbered, first) =>
          [`Read file ${file}, lines ${first}-80`, ...numbered].join("\n"),
      }),
  };
}
