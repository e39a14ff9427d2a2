/** The extension. It passes pi's events on to the runtime. */
import type { ToolDefinition as PiTool } from "@earendil-works/pi-coding-agent";
import type { ToolDefinition } from "../host-shared/features.ts";
import { openProject, Runtime } from "../host-shared/runtime.ts";
import { printableLines } from "../host-shared/text/layout.ts";
import { inputSchemaOf } from "../host-shared/tools/prompt.ts";
import { KEY, PiSession } from "./adapter.ts";
import type { Component, Context, Pi } from "./api.ts";
import { piConfig, sessionTrust } from "./config-files.ts";
import { Requests } from "./requests.ts";
import { toContent } from "./results.ts";

/** `toComponent` lays a text out in pi's terminal. */
export function register(pi: Pi, toComponent: (text: string) => Component): void {
  pi.registerEntryRenderer(KEY, ({ data }) => toComponent(printableLines(String(data))));
  let started: Promise<void> | undefined;
  // Only now does pi know the project, and whether the user trusts it.
  pi.on("session_start", (_, context) => (started ??= start(pi, context)));
}

async function start(pi: Pi, context: Context): Promise<void> {
  const { cwd: directory, hasUI } = context;
  const trust = sessionTrust(directory, context.isProjectTrusted());
  const project = await openProject(directory, piConfig({ directory, trust }));
  if (!project) return;
  // Not awaited: it may have to count a long history.
  const refreshStatus = (): void => void (hasUI && runtime.watchPanel(session.id));
  const session: PiSession = new PiSession(pi, context, refreshStatus);
  const runtime: Runtime = new Runtime(project, session);
  followSession(pi, context, runtime, session);
  hookRequests(pi, runtime, session);
  await runtime.contain("add its tools", () => addTools(pi, runtime, session));
  await runtime.contain("add its command", () => addCommand(pi, runtime, session));
}

function followSession(pi: Pi, context: Context, runtime: Runtime, session: PiSession): void {
  const { id, refreshStatus } = session;
  refreshStatus();
  pi.on("session_tree", refreshStatus);
  pi.on("session_compact", refreshStatus);
  pi.on("model_select", refreshStatus);
  pi.on("agent_settled", () => runtime.onIdle(id));
  pi.on("session_shutdown", async ({ reason }) => {
    session.clearStatusTimer();
    // Nothing of a session that pi does not save should stay on the disk.
    if (reason !== "reload" && !context.sessionManager.getSessionFile())
      await runtime.contain("delete a session's files", () => runtime.onDeleted(id));
    await runtime.dispose();
  });
}

function hookRequests(pi: Pi, runtime: Runtime, session: PiSession): void {
  const requests = new Requests(runtime, session);
  // After a change in the `context` hook, pi would merge the later system messages into the first.
  pi.on("context_with_system", ({ messages }) => {
    runtime.onBusy(session.id);
    return runtime.contain("prune a request", () => requests.edit(messages), session.id);
  });
  pi.on("session_before_compact", (event) =>
    runtime.contain("prepare a compaction", () => requests.beforeCompaction(event), session.id),
  );
}

function addTools(pi: Pi, runtime: Runtime, session: PiSession): void {
  for (const tool of runtime.tools) pi.registerTool(toPiTool(runtime, session, tool));
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    const active = pi.getActiveTools();
    if (runtime.tools.some(({ name }) => active.includes(name)))
      systemPromptOptions.sections[KEY] = runtime.systemText;
  });
  pi.on("tool_call", async ({ toolName, input }) => {
    const reason = await runtime.objectTo(session.id, toolName, input);
    return reason === undefined ? undefined : { block: true, reason };
  });
}

function toPiTool(runtime: Runtime, session: PiSession, tool: ToolDefinition): PiTool {
  return {
    name: tool.name,
    label: tool.name,
    description: tool.description,
    parameters: inputSchemaOf(tool),
    // A script that called it would get the answer in the model's place.
    exposure: "model-only",
    async execute(_, input) {
      // pi has stored the reply that makes the call.
      const messageId = (await session.loadConversation()).messages.at(-1)?.id ?? "";
      const { text, attachments } = await runtime.runTool(tool, input, { sessionId: session.id, messageId });
      return { content: toContent(text, attachments), details: undefined };
    },
  };
}

function addCommand(pi: Pi, runtime: Runtime, { id }: PiSession): void {
  const { command } = runtime;
  if (!command) return;
  pi.registerCommand(command.name, {
    description: command.description,
    async handler(args) {
      const prompt = await runtime.runCommand(id, args);
      if (prompt !== undefined) pi.sendUserMessage(prompt, { deliverAs: "followUp" });
    },
  });
}
