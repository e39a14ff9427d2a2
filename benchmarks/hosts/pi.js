import { COST, freshCopies, MODEL } from "./common.js";

const { providerID: provider, id: model } = MODEL;
const asText = (text) => ({ type: "text", text });

const sent = freshCopies(({ role, time: timestamp, texts, reasoning, calls, usage }) => {
  if (role === "user") return [{ role, content: texts.map(asText), timestamp }];
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = usage ?? {};
  const content = [
    ...reasoning.map((thinking) => ({ type: "thinking", thinking })),
    ...texts.map(asText),
    ...calls.map((call) => ({
      type: "toolCall",
      id: call.providerId,
      name: call.tool,
      arguments: call.input,
    })),
  ];
  const counts = {
    input,
    output,
    cacheRead,
    cacheWrite,
    totalTokens: input + output + cacheRead + cacheWrite,
  };
  const results = calls.map(({ providerId, tool, result, status, exitCode }) => ({
    role: "toolResult",
    toolCallId: providerId,
    toolName: tool,
    content: [asText(exitCode ? `${result}\n\nCommand exited with code ${exitCode}` : result)],
    isError: status === "error" || Boolean(exitCode),
    timestamp,
  }));
  return [{ role, provider, model, content, usage: counts, stopReason: "stop", timestamp }, ...results];
});

/** Loads the extension as pi does, for one session, with a context that answers from memory. */
export async function openPi({ register }, { limit, onWarning }) {
  const handlers = {};
  const tools = [];
  let stored = [];
  const cost = { ...COST, cacheRead: COST.cache.read, cacheWrite: COST.cache.write };
  const context = {
    cwd: process.cwd(),
    hasUI: true,
    model: { provider, id: model, cost, contextWindow: limit.context },
    isIdle: () => true,
    isProjectTrusted: () => true,
    sessionManager: {
      getSessionId: () => "session",
      getLeafEntry: () => undefined,
      buildSessionProjection: () => ({ messages: stored }),
    },
    ui: { notify: (message, variant) => variant === "warning" && onWarning(message), setStatus() {} },
  };
  register({
    on: (name, handler) => void (handlers[name] = handler),
    registerEntryRenderer() {},
    registerCommand() {},
    registerTool: ({ name }) => tools.push(name),
    getActiveTools: () => tools,
    getSettings: () => ({}),
  });
  await handlers.session_start({}, context);

  return {
    request(_, { messages }) {
      const copies = sent(messages);
      return () => handlers.context_with_system({ messages: (stored = copies) });
    },
  };
}
