/** The plugin in a stand-in for OpenCode 2. */
import { EventEmitter, on } from "node:events";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import plugin from "../../../host-opencode/server.ts";
import type { Call } from "../../../kernel/index.ts";
import type { Block, Host, Stored, World } from "../../conformance/driver.ts";
import { writeFiles } from "../../e2e/support/files.ts";
import { call } from "../../kernel/chat.ts";
import { listedModels, MODEL, request2, toHostConfig, toTokens, v2, withNumbers } from "../builders.ts";

type Event = [type: string, data?: object];

const modelRef = (id: string) => ({ providerID: MODEL.providerID, id });
const CHECKPOINT = "<conversation-checkpoint>\nSummary";

/** OpenCode 2 folds what a compaction keeps into the checkpoint's text. */
function visible(messages: Stored[]) {
  const question = messages.findLastIndex(({ tail }) => tail !== undefined);
  return messages.slice(Math.max(0, question)).filter(({ isSummary }) => !isSummary);
}

function contentOf({ result: output, exitCode: exit, attachments: images }: Call) {
  const texts = exit ? [output, `Exited with code ${exit}`] : [output];
  return [...texts.map((text) => ({ type: "text", text })), ...images.map((uri) => ({ type: "file", uri }))];
}

function wordsOf({ thinking, text }: Stored) {
  return [
    ...(thinking ? [{ type: "reasoning", text: thinking }] : []),
    ...(text ? [{ type: "text", text }] : []),
  ];
}

function toStored(message: Stored) {
  const { id, role, model, text, calls, tail } = message;
  const time = { created: message.time };
  if (role === "user") return { ...(tail === undefined ? v2.user(id, text) : v2.compaction(id)), time };
  const parts = calls.map((each) => {
    const { tool, input, status, result: output } = each;
    return v2.tool(
      tool,
      status === "error"
        ? { input, status, error: { message: output } }
        : { input, content: contentOf(each) },
    );
  });
  return {
    ...v2.assistant(id, [...wordsOf(message), ...parts]),
    time,
    model: modelRef(model),
    tokens: toTokens(message.usage),
  };
}

function toRequest(message: Stored) {
  if (message.role === "user") return [request2.user(message.id, message.text ?? CHECKPOINT)];
  const resultOf = (each: Call) =>
    each.status === "error"
      ? { type: "error", value: { error: { message: each.result }, content: [] } }
      : { type: "content", value: contentOf(each) };
  return request2.step(
    message.id,
    message.calls.map((each) => [each.tool, each.input, resultOf(each)]),
    wordsOf(message),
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

/** What OpenCode publishes while a message comes about. */
function eventsOf(message: Stored): Event[] {
  const { id, role, time, model, calls, usage, tail, isSummary } = message;
  if (isSummary) return [];
  if (role === "user") return [[tail === undefined ? "inbox.delivered" : "compaction.ended", { id }]];
  const step = { assistantMessageID: id };
  return [
    ["step.started", { ...step, model: modelRef(model), started: time }],
    ...wordsOf(message).map(({ type, text }): Event => [`${type}.ended`, { ...step, text }]),
    ...calls.map((): Event => ["tool.success", step]),
    ["step.ended", { ...step, tokens: toTokens(usage) }],
  ];
}

export async function start(world: World, version = "2.2.5") {
  const [hooks, tools, commands]: Record<string, any>[] = [{}, {}, {}];
  const hook = async (name: string, handler: unknown) => void (hooks[name] = handler);
  const addingTo = (entries: any) => async (edit: any) =>
    edit({ add: (entry: any) => (entries[entry.name] = entry) });
  const bus = new EventEmitter();
  const announced = new Map<string, Event[]>();
  let terminal: any;

  const context = {
    app: { version },
    location: { directory: world.directory },
    options: world.config,
    model: {
      list: () =>
        world.answer("models", () => ({
          data: listedModels().map((model) => ({ ...model, cost: [model.cost] })),
        })),
    },
    event: {
      async *subscribe({ signal }: any) {
        for await (const [event] of on(bus, "event", { signal })) yield event;
      },
    },
    session: {
      hook,
      get: ({ sessionID }: any) =>
        world.answer("session", () => {
          const { model, isSubAgent } = world.session(sessionID);
          return { model: modelRef(model), parentID: isSubAgent ? "ses_parent" : undefined };
        }),
      context: ({ sessionID }: any) =>
        world.answer("context", () => visible(world.session(sessionID).messages).map(toStored)),
      synthetic: async ({ text, description, resume }: any) =>
        text || resume ? world.prompt(text) : world.post(description),
      prompt: async ({ text }: any) => world.prompt(text),
    },
    tool: { hook, transform: addingTo(tools) },
    command: { transform: addingTo(commands) },
    rpc: {
      async register(_: unknown, handlers: unknown) {
        terminal = handlers;
        const emit = async (_: string, message: any) =>
          message.type === "toast" ? world.toast(message.message, message.variant) : world.showPanel(message);
        return { events: { emit } };
      },
    },
  };
  writeFiles(world.directory, { "opencode.json": toHostConfig(world.settings) });
  const stop = await plugin.setup(context as any);

  async function publish(sessionID: string, events: Event[]) {
    for (const [type, data] of events)
      bus.emit("event", { type: `session.${type}`, created: Date.now(), data: { sessionID, ...data } });
    await setImmediate();
  }

  /** Publishes what has happened to a session since the plugin last heard of it. */
  function catchUp(sessionID: string, unfinished?: string) {
    const { messages } = world.session(sessionID);
    const events = messages.flatMap((message) =>
      eventsOf(message).slice(0, message.id === unfinished ? -1 : undefined),
    );
    const known = announced.get(sessionID) ?? events;
    announced.set(sessionID, events);
    const undoneAt = known.findIndex((event, at) => !isDeepStrictEqual(event, events[at]));
    return publish(
      sessionID,
      undoneAt < 0 ? events.slice(known.length) : [["revert.committed"], ...events.slice(undoneAt)],
    );
  }

  return {
    hooks,
    stop: async () => stop?.(),
    async request(sessionID: string) {
      await catchUp(sessionID);
      const { messages, model } = world.session(sessionID);
      const whole = visible(messages).flatMap(toRequest);
      const request = {
        sessionID,
        model: modelRef(model),
        system: [],
        tools: { ...tools },
        messages: structuredClone(whole),
      };
      await hooks.context?.(request);
      const opening = [...request.system, ...Object.values(request.tools)].map((part) =>
        JSON.stringify(part),
      );
      return { opening: opening.join(""), blocks: toBlocks(request.messages), whole: toBlocks(whole) };
    },
    async endTurn(sessionID: string) {
      await catchUp(sessionID);
      await publish(sessionID, [["execution.succeeded"]]);
    },
    async tool(sessionID: string, messageID: string, name: string, input: object) {
      await catchUp(sessionID, messageID);
      const [{ text }, ...files] = (await tools[name].execute(input, { sessionID, messageID })).content;
      return { text, attachments: files.map(({ uri }: any) => uri) };
    },
    beforeTool: (sessionID: string, tool: string, input: object) =>
      hooks["execute.before"]({ sessionID, tool, input }),
    async command(sessionID: string, text: string) {
      await catchUp(sessionID);
      await commands.dcp.execute({ sessionID, prompt: { text } });
    },
    async openPanel(sessionId: string) {
      await catchUp(sessionId);
      await terminal.toServer({ type: "watch", sessionId });
    },
  };
}

export const openCode2: Host = {
  name: "OpenCode 2",
  pathArgument: "path",
  shell: "shell",
  task: "subagent",
  read(path, content, first = 1) {
    const lines = withNumbers(content, first);
    const heading = `Read file ${path}, lines ${first}-${first + lines.length - 1}`;
    return call("read", { path, ...(first > 1 && { offset: first }) }, [heading, ...lines].join("\n"));
  },
  start,
};
