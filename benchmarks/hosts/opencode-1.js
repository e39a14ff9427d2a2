import { COST, freshCopies, MODEL, tokensOf } from "./common.js";

const MODEL_NAME = { providerID: MODEL.providerID, modelID: MODEL.id };

/** A neutral message as OpenCode stores it, with every field that its import demands. */
export function toStored(message, sessionID) {
  const { id, role, time, isSummary, calls } = message;
  const span = { start: time, end: time };
  const toTool = ({ providerId, tool, input, status, result, exitCode }) => {
    const outcome = status === "error" ? { error: result } : { output: result, title: "" };
    const state = { status, input, ...outcome, metadata: { exit: exitCode }, time: span };
    return { type: "tool", callID: providerId, tool, state };
  };
  const parts = [
    ...(role === "assistant" ? [{ type: "step-start" }] : []),
    ...message.reasoning.map((text) => ({ type: "reasoning", text, time: span })),
    ...message.texts.map((text) => ({ type: "text", text })),
    ...calls.map(toTool),
  ];
  const answer = {
    ...MODEL_NAME,
    parentID: id,
    mode: "build",
    path: { cwd: process.cwd(), root: "/" },
    cost: 0,
    tokens: tokensOf(message),
    summary: isSummary,
    finish: calls.length > 0 ? "tool-calls" : "stop",
  };
  const own = role === "user" ? { model: MODEL_NAME } : answer;
  return {
    info: { id, sessionID, role, agent: "build", time: { created: time, completed: time }, ...own },
    parts: parts.map((part, index) => ({ ...part, id: `prt_${id}_${index}`, messageID: id, sessionID })),
  };
}

const stored = freshCopies(toStored);

/** Loads the plugin as OpenCode 1 does, with a client that answers from memory. */
export async function openOpenCode1(plugin, { limit, historyOf, onText, onWarning }) {
  const model = { ...MODEL, cost: COST, limit };
  const provider = { id: MODEL.providerID, models: { [MODEL.id]: model } };
  const answer = (find) => async (query) => ({ data: find(query) ?? {} });
  const client = {
    app: { agents: answer(() => []) },
    config: { get: answer(() => ({})), providers: answer(() => ({ providers: [provider] })) },
    session: {
      get: answer(({ path }) => ({ id: path.id, agent: "build", model: MODEL })),
      messages: answer(({ path, query }) =>
        stored(historyOf(path.id).slice(-(query?.limit ?? Infinity)), path.id),
      ),
      message: answer(({ path }) => {
        const wanted = historyOf(path.id).filter(({ id }) => id === path.messageID);
        return stored(wanted, path.id)[0];
      }),
      prompt: answer(({ body }) => onText(body.parts[0].text)),
      status: answer(() => ({})),
      abort: answer(() => true),
    },
    tui: {
      showToast: answer(({ body }) => body.variant === "warning" && onWarning(body.message)),
      publish: answer(() => true),
    },
  };
  const directory = process.cwd();
  const hooks = await (plugin.server ?? plugin)({ client, directory, worktree: directory });
  await hooks.config({ compaction: { auto: false } });

  return {
    request(sessionID, request) {
      const messages = stored(request.messages, sessionID);
      return async () => {
        await hooks["experimental.chat.messages.transform"]({}, { messages });
        await hooks["experimental.chat.system.transform"]({ sessionID, model }, { system: ["Host prompt"] });
        await hooks["chat.params"]?.({ sessionID, agent: "build", model }, { options: {} });
      };
    },

    async command(sessionID, args) {
      const parts = [];
      await hooks["command.execute.before"]({ sessionID, command: "dcp", arguments: args }, { parts }).then(
        () => onText(parts[0]?.text),
        // A command that the plugin answers itself ends in a throw.
        (error) => error.status === 204 || Promise.reject(error),
      );
    },

    tool: (name, args, caller) => hooks.tool[name].execute(args, caller),

    beforeEdit: (sessionID, args) => hooks["tool.execute.before"]({ sessionID, tool: "edit" }, { args }),
  };
}
