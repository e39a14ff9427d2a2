import { EventEmitter, on } from "node:events";
import { setImmediate } from "node:timers/promises";
import { COST, freshCopies, MODEL, tokensOf } from "./common.js";

const MESSAGES_PER_PIECE = 200;

const asText = (text) => ({ type: "text", text });

const wordsOf = ({ reasoning, texts }) => [
  ...reasoning.map((text) => ({ type: "reasoning", text })),
  ...texts.map(asText),
];

const outcomeOf = ({ status, result, exitCode }) =>
  status === "error"
    ? { error: { type: "unknown", message: result }, content: [] }
    : { content: [result, ...(exitCode ? [`Exited with code ${exitCode}`] : [])].map(asText) };

/** A neutral message as OpenCode stores it, with every field that its import demands. */
export function toStored(message) {
  const time = { created: message.time, completed: message.time };
  const common = { id: message.id, type: message.role, time };
  if (message.role === "user") return { ...common, text: message.texts.join("\n") };
  const tools = message.calls.map((call) => ({
    type: "tool",
    id: call.providerId,
    name: call.tool,
    state: { status: call.status, input: call.input, ...outcomeOf(call) },
    time,
  }));
  const content = [...wordsOf(message), ...tools];
  return { ...common, agent: "build", model: MODEL, tokens: tokensOf(message), content };
}

const stored = freshCopies(toStored);

/** How long OpenCode holds its own event loop to read a history is for the section `real` to measure. */
async function storedInPieces(messages) {
  const copies = [];
  for (let at = 0; at < messages.length; at += MESSAGES_PER_PIECE) {
    await setImmediate();
    copies.push(...stored(messages.slice(at, at + MESSAGES_PER_PIECE)));
  }
  return copies;
}

const sent = freshCopies((message) => {
  const { id, role, calls } = message;
  const toCall = ({ providerId, tool, input }) => ({ type: "tool-call", id: providerId, name: tool, input });
  const toResult = (call) => {
    const outcome = outcomeOf(call);
    const result = outcome.error
      ? { type: "error", value: outcome }
      : { type: "content", value: outcome.content };
    return { role: "tool", content: [{ type: "tool-result", id: call.providerId, name: call.tool, result }] };
  };
  return [{ id, role, content: [...wordsOf(message), ...calls.map(toCall)] }, ...calls.map(toResult)];
});

/** Loads the plugin as OpenCode 2 does, with a context that answers from memory. */
export async function openOpenCode2(plugin, { limit, historyOf, onText, onWarning }) {
  const [hooks, tools, commands] = [{}, {}, {}];
  const hook = async (name, handler) => void (hooks[name] = handler);
  const addingTo = (entries) => async (edit) => edit({ add: (entry) => (entries[entry.name] = entry) });
  const bus = new EventEmitter();
  const publish = (type, data) => bus.emit("event", { type, created: Date.now(), data });
  const toTerminal = async (_, { variant, message }) => variant === "warning" && onWarning(message);
  const context = {
    app: { version: "2.2.5" },
    location: { directory: process.cwd() },
    model: { list: async () => ({ data: [{ ...MODEL, cost: [COST], limit }] }) },
    event: {
      async *subscribe({ signal }) {
        for await (const [event] of on(bus, "event", { signal })) yield event;
      },
    },
    session: {
      hook,
      get: async () => ({ model: MODEL }),
      context: ({ sessionID }) => storedInPieces(historyOf(sessionID)),
      synthetic: async ({ description }) => onText(description),
      prompt: async ({ text }) => onText(text),
    },
    tool: { hook, transform: addingTo(tools) },
    command: { transform: addingTo(commands) },
    rpc: { register: async () => ({ events: { emit: toTerminal } }) },
  };
  await plugin.setup(context);

  return {
    request(sessionID, { messages, answer }) {
      // OpenCode has stored them by now, so that loading them costs the parse alone.
      stored.keep(messages);
      const request = { sessionID, model: MODEL, system: [], tools: { ...tools }, messages: sent(messages) };
      return async () => {
        await hooks.context(request);
        const step = { sessionID, assistantMessageID: answer.id };
        publish("session.step.started", { ...step, model: MODEL });
        publish("session.step.ended", { ...step, tokens: tokensOf(answer) });
      };
    },

    endTurn: (sessionID) => publish("session.execution.succeeded", { sessionID }),

    command: (sessionID, text) => commands.dcp.execute({ sessionID, prompt: { text } }),

    tool: async (name, args, caller) => (await tools[name].execute(args, caller)).content,

    beforeEdit: (sessionID, input) => hooks["execute.before"]({ sessionID, tool: "edit", input }),
  };
}
