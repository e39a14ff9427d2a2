/** The extension in a stand-in for pi, which has one session open and loads it anew for the next. */
import { join } from "node:path";
import { register } from "../../host-pi/extension.ts";
import {
  MODELS,
  type Block,
  type Driver,
  type Host,
  type Stored,
  type World,
} from "../conformance/driver.ts";
import { writeFiles } from "../e2e/support/files.ts";
import { call } from "../kernel/chat.ts";
import { PROVIDER, toMessages } from "./builders.ts";

/** After a compaction, its summary comes first, and then the messages that it has kept. */
function project(messages: Stored[]): any[] {
  const at = messages.findLastIndex(({ tail }) => tail !== undefined);
  if (at < 0) return messages.flatMap(toMessages);
  const summary = { role: "compactionSummary", summary: "Summary", timestamp: messages[at].time };
  return [
    summary,
    ...[...messages.slice(at - messages[at].tail!, at), ...messages.slice(at + 2)].flatMap(toMessages),
  ];
}

const textOf = (content: any[]) => content.flatMap((item) => item.text ?? []).join("\n");
const imagesOf = (content: any[]) =>
  content.flatMap(({ mimeType, data }) => (data ? `data:${mimeType};base64,${data}` : []));

function toBlocks({ role, summary, content, toolName: tool, isError }: any): Block[] {
  if (role === "system") return [];
  if (summary) return [{ kind: "user", text: summary }];
  if (role === "toolResult")
    return [{ kind: "result", tool, text: textOf(content), failed: isError, images: imagesOf(content) }];
  return content.map(({ type, text, thinking, name, arguments: input }: any): Block => {
    if (type === "toolCall") return { kind: "call", tool: name, input };
    return type === "thinking" ? { kind: "thinking", text: thinking } : { kind: role, text };
  });
}

export async function openSession(world: World, sessionId: string) {
  const handlers: [string, any][] = [];
  const [tools, commands]: Record<string, any>[] = [{}, {}];
  const context = {
    cwd: world.directory,
    mode: "tui",
    hasUI: true,
    isIdle: () => true,
    isProjectTrusted: () => true,
    get model() {
      const id = world.session(sessionId).model as keyof typeof MODELS;
      return { provider: PROVIDER, id, cost: MODELS[id].prices, contextWindow: MODELS[id].window };
    },
    sessionManager: {
      getSessionId: () => sessionId,
      getSessionFile: () => `${sessionId}.jsonl`,
      getLeafEntry: () => undefined,
      buildSessionProjection: () => ({ messages: project(world.session(sessionId).messages) }),
    },
    ui: {
      notify: (message: string, variant: string) => world.toast(message, variant),
      setStatus: (_: string, text: string) => world.showPanel({ sessionId, text }),
    },
  };
  const api = {
    on: (name: string, handler: unknown) => handlers.push([name, handler]),
    registerEntryRenderer() {},
    registerTool: (tool: any) => (tools[tool.name] = tool),
    registerCommand: (name: string, command: unknown) => (commands[name] = command),
    getActiveTools: () => Object.keys(tools),
    getSettings: () => ({ compaction: { reserveTokens: world.settings.compactionReserve ?? 4000 } }),
    appendEntry: (_: string, text: string) => world.post(text),
    sendUserMessage: (text: string) => world.prompt(text),
  };
  const emit = async (name: string, event: object = {}) =>
    handlers.find(([each]) => each === name)?.[1](event, context);

  register(api as any, () => undefined);
  await emit("session_start");
  return { emit, tools, commands, context, api };
}

async function start(world: World): Promise<Driver> {
  writeFiles(join(world.directory, ".pi/agent"), { "dcp.jsonc": world.config });
  let current: { id: string; session: ReturnType<typeof openSession> } | undefined;
  async function stop() {
    const closing = current;
    current = undefined;
    await (await closing?.session)?.emit("session_shutdown");
  }
  function open(id: string) {
    if (current?.id !== id) current = { id, session: stop().then(() => openSession(world, id)) };
    return current.session;
  }

  return {
    stop,
    async request(id) {
      const { emit, tools } = await open(id);
      const systemPromptOptions = { sections: {} };
      await emit("before_agent_start", { systemPromptOptions });
      const whole = [{ role: "system", content: "", timestamp: 0 }, ...project(world.session(id).messages)];
      const { messages = whole } =
        (await emit("context_with_system", { messages: structuredClone(whole) })) ?? {};
      const opening = [...Object.values(systemPromptOptions.sections), ...Object.values(tools)];
      return {
        opening: opening.map((part) => JSON.stringify(part)).join(""),
        blocks: messages.flatMap(toBlocks),
        whole: whole.flatMap(toBlocks),
      };
    },
    endTurn: async (id) => (await open(id)).emit("agent_settled"),
    async tool(id, _, name, input) {
      const { content } = await (await open(id)).tools[name].execute("call", input);
      return { text: textOf(content), attachments: imagesOf(content) };
    },
    async beforeTool(id, toolName, input) {
      const verdict = await (await open(id)).emit("tool_call", { toolName, input });
      if (verdict?.block) throw new Error(verdict.reason);
    },
    command: async (id, args) => (await open(id)).commands.dcp.handler(args),
    openPanel: async (id) => void (await open(id)),
  };
}

export const pi: Host = {
  name: "pi",
  lacks: { subagents: true, remoteApi: true, outputSetting: true, sidebar: true, lineNumbers: true },
  pathArgument: "path",
  shell: "bash",
  task: "subagent",
  read: (path, content, first = 1) => call("read", { path, ...(first > 1 && { offset: first }) }, content),
  start,
};
