/** The plugin in a stand-in for OpenCode 1. */
import { decodeCommand, encodeCommand } from "../../../host-opencode/terminal-channel.ts";
import plugin from "../../../host-opencode/server.ts";
import type { Call } from "../../../kernel/index.ts";
import type { Block, Host, Stored, World } from "../../conformance/driver.ts";
import { call } from "../../kernel/chat.ts";
import { listedModels, MODEL, toHostConfig, toTokens, v1, withNumbers } from "../builders.ts";

export const TITLE_PROMPT = "Name this session.";
const { providerID } = MODEL;

function toPart({ tool, input, result: output, status, exitCode: exit, attachments }: Call) {
  if (status === "completed")
    return v1.tool(tool, {
      input,
      output,
      metadata: { exit },
      attachments: attachments.map((url) => ({ url })),
    });
  const failure =
    tool === "bash" ? { error: "aborted", metadata: { interrupted: true, output } } : { error: output };
  return v1.tool(tool, { status, input, ...failure });
}

function toStored(sessionID: string, messages: Stored[]) {
  return messages.map(({ id, role, time, model, text, thinking, calls, usage, tail, isSummary }, index) => {
    const info = { sessionID, time: { created: time } };
    if (role === "user") {
      const parts =
        tail === undefined
          ? text
          : [{ type: "compaction", tail_start_id: tail ? messages[index - tail]!.id : undefined }];
      return v1.user(id, parts, { ...info, model: { providerID, modelID: model } });
    }
    const parts = [
      ...(thinking ? [{ type: "reasoning", text: thinking }] : []),
      ...(text ? [v1.text(text)] : []),
      ...calls.map(toPart),
    ];
    const summary = isSummary && { summary: true, finish: "stop", parentID: messages[index - 1]!.id };
    return v1.assistant(id, parts, {
      ...info,
      providerID,
      modelID: model,
      tokens: toTokens(usage),
      ...summary,
    });
  });
}

function visible(stored: any[], messages: Stored[]) {
  const question = messages.findLastIndex(({ tail }) => tail !== undefined);
  if (question < 0) return stored;
  const tail = stored.slice(question - messages[question]!.tail!, question);
  return [...stored.slice(question, question + 2), ...tail, ...stored.slice(question + 2)];
}

function toBlocks(messages: any[]): Block[] {
  return messages.flatMap(({ info, parts }) => [
    ...parts.flatMap(({ type, text, tool, state }: any): Block[] => {
      if (type === "tool") return [{ kind: "call", tool, input: state.input }];
      if (type === "reasoning") return [{ kind: "thinking", text }];
      return type === "step-start" ? [] : [{ kind: info.role, text: text ?? type }];
    }),
    ...parts
      .filter(({ type }: any) => type === "tool")
      .map(({ tool, state }: any) => ({
        kind: "result",
        tool,
        text: state.output ?? state.metadata?.output ?? state.error,
        failed: state.status === "error",
        images: state.attachments?.map(({ url }: any) => url) ?? [],
      })),
  ]);
}

function clientOf(world: World, busy: Set<string>) {
  const answer = (question: string, find: (request: any) => unknown) => async (request: any) => ({
    data: await world.answer(question, () => find(request)),
  });
  const act = (action: (request: any) => unknown) => async (request: any) => ({
    data: action(request) ?? true,
  });
  const stored = (id: string) => toStored(id, world.session(id).messages);
  const models = Object.fromEntries(modelsOf(world).map((model) => [model.id, model]));
  return {
    app: { agents: answer("agents", () => [{ name: "title", prompt: TITLE_PROMPT }]) },
    config: { providers: answer("providers", () => ({ providers: [{ id: providerID, models }] })) },
    session: {
      get: answer("session", ({ path: { id } }) => {
        const { model, isSubAgent } = world.session(id);
        return {
          id,
          agent: "plan",
          model: { providerID, id: model },
          parentID: isSubAgent ? "ses_parent" : undefined,
        };
      }),
      messages: answer("messages", ({ path, query }) => stored(path.id).slice(-(query.limit ?? Infinity))),
      message: answer("message", ({ path }) =>
        stored(path.id).find(({ info }) => info.id === path.messageID),
      ),
      status: answer("status", () => Object.fromEntries([...busy].map((id) => [id, { type: "busy" }]))),
      abort: act(() => true),
      prompt: act(({ body: { noReply, parts } }) =>
        noReply && parts.every(({ ignored }: any) => ignored)
          ? world.post(parts[0].text)
          : world.prompt(parts[0].text),
      ),
    },
    tui: {
      showToast: act(({ body }) => world.toast(body.message, body.variant)),
      publish: act(({ body }) =>
        world.showPanel(decodeCommand("toTerminal", body.properties.command) as any),
      ),
    },
  };
}

/** The reserve counts only for a model that has an input limit. */
const modelsOf = ({ settings }: World) =>
  listedModels().map((model) => ({
    ...model,
    limit: { ...model.limit, input: settings.compactionReserve && model.limit.context },
  }));

async function start(world: World) {
  const busy = new Set<string>();
  const client = clientOf(world, busy);
  const hooks: any = await plugin.server({ client, directory: world.directory } as any, world.config);
  await hooks.config?.(toHostConfig(world.settings));

  async function setStatus(sessionID: string, type: "busy" | "idle") {
    busy[type === "busy" ? "add" : "delete"](sessionID);
    await hooks.event?.({ event: { type: "session.status", properties: { sessionID, status: { type } } } });
  }

  async function system(sessionID: string, opening: string) {
    const model = modelsOf(world).find(({ id }) => id === world.session(sessionID).model);
    const output = { system: [opening] };
    await hooks["experimental.chat.system.transform"]?.({ sessionID, model }, output);
    return output.system;
  }

  return {
    hooks,
    client,
    setStatus,
    system,
    stop: async () => hooks.dispose?.(),
    async request(sessionID: string) {
      const history = world.session(sessionID).messages;
      const whole = visible(toStored(sessionID, history), history);
      const messages = structuredClone(whole);
      await setStatus(sessionID, "busy");
      await hooks["experimental.chat.messages.transform"]?.({}, { messages });
      const tools = Object.values(hooks.tool ?? {}).map(({ description }: any) => description);
      const opening = [...(await system(sessionID, "")), ...tools].join("");
      return { opening, blocks: toBlocks(messages), whole: toBlocks(whole) };
    },
    endTurn: (sessionID: string) => setStatus(sessionID, "idle"),
    async tool(sessionID: string, messageID: string, name: string, input: object) {
      const { output, attachments } = await hooks.tool[name].execute(input, { sessionID, messageID });
      return { text: output, attachments: attachments.map(({ url }: any) => url) };
    },
    beforeTool: (sessionID: string, tool: string, args: object) =>
      hooks["tool.execute.before"]({ sessionID, tool }, { args }),
    async command(sessionID: string, args: string) {
      const parts: any[] = [];
      await hooks["command.execute.before"]({ command: "dcp", sessionID, arguments: args }, { parts }).then(
        () => world.prompt(parts[0].text),
        // A command that the plugin answers itself ends in a throw.
        (error: any) => error.status === 204 || Promise.reject(error),
      );
    },
    openPanel(sessionId: string) {
      const command = encodeCommand("toServer", { type: "watch", sessionId });
      return hooks.event({ event: { type: "tui.command.execute", properties: { command } } });
    },
  };
}

export const openCode1: Host = {
  name: "OpenCode 1",
  pathArgument: "filePath",
  shell: "bash",
  task: "task",
  read(filePath, content, first = 1) {
    const lines = withNumbers(content, first);
    const output = v1.readOutput(lines, `(End of file - total ${first + lines.length - 1} lines)`);
    return call("read", { filePath, ...(first > 1 && { offset: first }) }, output.replace("a.ts", filePath));
  },
  start,
};
