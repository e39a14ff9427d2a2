import { mimeOf } from "../../host-shared/messages.ts";
import type { ToolDefinition } from "../../host-shared/features.ts";
import { openProject, Runtime } from "../../host-shared/runtime.ts";
import { standardSchemaOf } from "../../host-shared/tools/prompt.ts";
import { openCodeConfig } from "../config-files.ts";
import { TERMINAL_RPC } from "../terminal-channel.ts";
import type { Context, HostEvent, HostTool } from "./api.ts";
import { OpenCode2 } from "./adapter.ts";
import { editRequest } from "./requests.ts";

const NEWEST_KNOWN_MAJOR = 2;

/** Returns what OpenCode calls at shutdown. A hook throws only to refuse an edit. */
export async function registerHooks(context: Context): Promise<(() => Promise<void>) | undefined> {
  const { directory } = context.location;
  const config = openCodeConfig({ line: 2, directory, pluginOptions: context.options });
  const project = await openProject(directory, config);
  if (!project) return undefined;
  const host = new OpenCode2(
    context,
    (error) => runtime.reportLookup(error),
    (sessionId) => runtime.latestMessages(sessionId),
  );
  const runtime: Runtime = new Runtime(project, host);
  const shutdown = new AbortController();

  // Each on its own, so that a release of OpenCode that lacks one API keeps the rest.
  await runtime.contain("reach the terminal", () => openTerminalChannel(context, runtime, host));
  await runtime.contain("hook into this version of OpenCode", () => hookRequests(context, runtime, host));
  await runtime.contain("add its tools", () => addTools(context, runtime, host));
  await runtime.contain("add its command", () => addCommand(context, runtime));
  void runtime.contain("follow OpenCode's events", () =>
    followEvents(context, runtime, host, shutdown.signal),
  );

  return () => {
    shutdown.abort();
    return runtime.dispose();
  };
}

async function openTerminalChannel({ rpc }: Context, runtime: Runtime, host: OpenCode2): Promise<void> {
  host.terminal = await rpc.register(TERMINAL_RPC, {
    async toServer({ sessionId }) {
      await runtime.watchPanel(sessionId);
      return {};
    },
  });
}

async function hookRequests({ app, session }: Context, runtime: Runtime, host: OpenCode2): Promise<void> {
  for (const kind of ["context", "compaction", "generate"] as const) {
    await session.hook(kind, (request) =>
      runtime.contain("prune a request", () => editRequest(runtime, host, kind, request), request.sessionID),
    );
  }
  if (parseInt(app.version) > NEWEST_KNOWN_MAJOR) {
    runtime.report(`dcp-kernel supports OpenCode 1.19 and 2, not ${app.version}. Look for an update of it.`);
  }
}

async function addTools({ tool: api }: Context, runtime: Runtime, host: OpenCode2): Promise<void> {
  await api.transform((list) => {
    // Adding would replace the tool that another plugin has given this name.
    for (const tool of runtime.tools) if (!list.get?.(tool.name)) list.add(toHostTool(runtime, tool));
  });
  await api.hook("execute.before", async ({ sessionID, tool, input }) => {
    const objection = await runtime.objectTo(sessionID, tool, input);
    if (objection !== undefined) throw new Error(objection);
  });
  await api.hook("execute.after", (call) =>
    runtime.contain("follow a call", () => host.timeline.followCall(call)),
  );
}

function toHostTool(runtime: Runtime, tool: ToolDefinition): HostTool {
  return {
    name: tool.name,
    description: tool.description,
    // Given a JSON Schema, OpenCode would refuse a number for an id before we see it.
    input: standardSchemaOf(tool),
    // Otherwise the model could reach the tool only from code.
    options: { codemode: false },
    async execute(input, { sessionID: sessionId, messageID: messageId }) {
      const { text, attachments } = await runtime.runTool(tool, input, { sessionId, messageId });
      const files = attachments.map((uri) => ({ type: "file", uri, mime: mimeOf(uri) }) as const);
      return { content: [{ type: "text", text }, ...files] };
    },
  };
}

async function addCommand(context: Context, runtime: Runtime): Promise<void> {
  const { command } = runtime;
  if (!command) return;
  await context.command.transform((list) =>
    list.add({
      name: command.name,
      description: command.description,
      async execute({ sessionID, prompt }) {
        const text = await runtime.runCommand(sessionID, prompt.text);
        if (text !== undefined) await context.session.prompt({ sessionID, text });
      },
    }),
  );
}

async function followEvents(
  context: Context,
  runtime: Runtime,
  host: OpenCode2,
  signal: AbortSignal,
): Promise<void> {
  try {
    for await (const event of context.event.subscribe({ signal })) {
      // Not awaited: a step's usage must be in before the next request.
      void runtime.contain("follow OpenCode's events", () => follow(runtime, host, event));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function follow(runtime: Runtime, host: OpenCode2, event: HostEvent): Promise<void> {
  host.histories.follow(event);
  host.strayTurns.follow(event);
  switch (event.type) {
    case "config.updated":
    case "model.updated":
      return host.forgetModels();
    case "session.created":
      return host.learnSession(event.data.sessionID, event.data);
    case "session.step.started":
    case "session.step.ended":
    case "session.step.failed":
      return host.timeline.follow(event);
    case "session.execution.succeeded":
    case "session.execution.failed":
    case "session.execution.interrupted":
      return runtime.onIdle(event.data.sessionID);
    case "session.deleted":
      host.timeline.forget(event.data.sessionID);
      return runtime.onDeleted(event.data.sessionID);
  }
}
