import plugin from "../../../host-opencode/server.ts";
import { v1 } from "../builders.ts";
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

const modelInfo = (id: string) => ({ id, providerID: "test", cost: costOf(id), limit: limitOf(id) });

function toPart({ tool, input, output, status, exit, images }: Exchange) {
  if (status === "completed")
    return v1.tool(tool, { input, output, metadata: { exit }, attachments: images.map((url) => ({ url })) });
  const failure =
    tool === "bash" ? { error: "aborted", metadata: { interrupted: true, output } } : { error: output };
  return v1.tool(tool, { status, input, ...failure });
}

function toStored(sessionID: string, turns: Turn[]) {
  return turns.map(({ id, role, time, model, text, thinking, calls, tail, isSummary }, index) => {
    const info = { sessionID, time: { created: time } };
    if (role === "user") {
      const parts =
        tail === undefined
          ? text
          : [{ type: "compaction", tail_start_id: tail ? turns[index - tail]!.id : undefined }];
      return v1.user(id, parts, { ...info, model: { providerID: "test", modelID: model } });
    }
    const parts = [
      ...(thinking ? [{ type: "reasoning", text: thinking }] : []),
      ...(text ? [v1.text(text)] : []),
      ...calls.map(toPart),
    ];
    const summary = isSummary && { summary: true, finish: "stop", parentID: turns[index - 1]!.id };
    return v1.assistant(id, parts, {
      ...info,
      providerID: "test",
      modelID: model,
      tokens: undefined,
      ...summary,
    });
  });
}

function visible(stored: any[], turns: Turn[]) {
  const question = turns.findLastIndex(({ tail }) => tail !== undefined);
  if (question < 0) return stored;
  const tail = stored.slice(question - turns[question]!.tail!, question);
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

export function openCode1(world: World): Driver {
  const answer = (data: (request: any) => unknown) => async (request: any) => ({
    data: structuredClone(data(request)),
  });
  const stored = (id: string) => toStored(id, world.stored(id));
  const client = {
    app: { agents: answer(() => []) },
    config: {
      providers: answer(() => ({
        providers: [{ id: "test", models: Object.fromEntries(MODELS.map((id) => [id, modelInfo(id)])) }],
      })),
    },
    session: {
      get: answer(({ path }) => ({ id: path.id })),
      messages: answer(({ path }) => stored(path.id)),
      message: answer(({ path }) => stored(path.id).find(({ info }) => info.id === path.messageID)),
      status: answer(() => ({})),
      abort: answer(() => true),
      prompt: answer(({ body }) => {
        if (!body.noReply || body.parts.some(({ ignored }: any) => !ignored))
          world.problems.push("a notice reached the model");
        return {};
      }),
    },
    tui: {
      showToast: answer(({ body }) => body.variant === "warning" && world.problems.push(body.message)),
      publish: answer(() => ({})),
    },
  };
  let hooks: any;

  return {
    async start() {
      hooks = await plugin.server({ client, directory: world.directory } as any, world.options);
      await hooks.config({});
    },
    stop: () => hooks.dispose(),
    async request(sessionID, model) {
      const whole = visible(stored(sessionID), world.stored(sessionID));
      const messages = structuredClone(whole);
      const system = ["Host"];
      await hooks["experimental.chat.messages.transform"]({}, { messages });
      await hooks["experimental.chat.system.transform"]({ sessionID, model: modelInfo(model) }, { system });
      const tools = Object.values(hooks.tool).map(({ description }: any) => description);
      return {
        sent: { opening: [...system, ...tools].join(), blocks: toBlocks(messages) },
        whole: toBlocks(whole),
      };
    },
    async tool(sessionID, messageID, name, input) {
      const reply = await hooks.tool[name].execute(input, { sessionID, messageID });
      return reply.output ?? reply;
    },
    async command(sessionID, args) {
      // The hook ends every command with a throw.
      await hooks["command.execute.before"](
        { command: "dcp", sessionID, arguments: args },
        { parts: [] },
      ).catch(() => {});
    },
    exchange: (action) =>
      toExchange(action, {
        pathArgument: "filePath",
        shell: "bash",
        task: "task",
        readOutput: (file, numbered) =>
          v1
            .readOutput(numbered, "(End of file - total 80 lines)")
            .replace("/repo/a.ts", `${world.directory}/${file}`),
      }),
  };
}
