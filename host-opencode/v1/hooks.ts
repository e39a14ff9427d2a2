import { mimeOf } from "../../host-shared/messages.ts";
import type { ToolDefinition } from "../../host-shared/features.ts";
import { openProject, Runtime } from "../../host-shared/runtime.ts";
import { openCodeConfig, runningLine } from "../config-files.ts";
import { decodeCommand } from "../terminal-channel.ts";
import type { Hooks, HostConfig, HostEvent, HostTool, PluginInput } from "./api.ts";
import { endCommandWithoutModel } from "./end-command.ts";
import { OpenCode1 } from "./adapter.ts";
import { OwnTools } from "./own-tools.ts";
import { Requests } from "./requests.ts";

/** A hook throws only where OpenCode leaves no other way: to refuse an edit or a late notice, and to end a command. */
export async function createHooks({ client, directory }: PluginInput, options: unknown): Promise<Hooks> {
  const project = await openProject(
    directory,
    openCodeConfig({ line: runningLine(), directory, pluginOptions: options }),
  );
  if (!project) return {};
  const host = new OpenCode1(client, {
    onFailure: (error) => runtime.reportLookup(error),
    latestMessages: (sessionId) => runtime.latestMessages(sessionId),
    toolNames: () => ownTools.names,
  });
  const runtime: Runtime = new Runtime(project, host);
  const ownTools: OwnTools = new OwnTools(runtime);
  const requests = new Requests(runtime, host, ownTools);
  const { tools, command } = runtime;

  return {
    tool: Object.fromEntries(tools.map((tool) => [tool.name, toHostTool(runtime, tool)])),
    config: (config) =>
      runtime.contain("register with OpenCode", () => configure(runtime, host, ownTools, config)),
    event: ({ event }) => runtime.contain("follow OpenCode's events", () => follow(runtime, host, event)),
    dispose: () => runtime.dispose(),

    "experimental.session.compacting": (input) =>
      runtime.contain("follow a compaction", () => requests.expectCompaction(input.sessionID)),

    "experimental.chat.messages.transform": (_, output) =>
      runtime.contain("prune a request", () => requests.editMessages(output.messages)),

    "experimental.chat.system.transform": (input, output) =>
      runtime.contain("describe its tools", async () => {
        if (input.sessionID !== undefined) await requests.editSystem(input.sessionID, output.system);
        host.learnModel(input.model);
      }),

    "chat.message": ({ sessionID }, { parts }) =>
      runtime.admitMessage(sessionID, parts.length === 1 && parts[0]?.ignored === true),
    "chat.params": (input) =>
      runtime.contain("follow a request", () => requests.finish(input.sessionID, input.agent)),

    "tool.definition": ({ toolID }, { description }) =>
      runtime.contain("check its tools", () => ownTools.learnDefinition(toolID, description)),

    async "tool.execute.before"({ sessionID, tool }, { args }) {
      const objection = await runtime.objectTo(sessionID, tool, args);
      if (objection !== undefined) throw new Error(objection);
    },

    async "command.execute.before"(input, { parts }) {
      if (input.command !== command?.name) return;
      const prompt = await runtime.runCommand(input.sessionID, input.arguments);
      if (prompt === undefined) return endCommandWithoutModel(client, input.sessionID);
      parts.splice(0, parts.length, { type: "text", text: prompt });
    },
  };
}

function toHostTool(runtime: Runtime, tool: ToolDefinition): HostTool {
  return {
    description: tool.description,
    args: tool.args,
    async execute(args, { sessionID: sessionId, messageID: messageId }) {
      const { text, attachments } = await runtime.runTool(tool, args, { sessionId, messageId });
      return {
        output: text,
        attachments: attachments.map((url) => ({ type: "file", mime: mimeOf(url), url })),
      };
    },
  };
}

function configure(runtime: Runtime, host: OpenCode1, ownTools: OwnTools, config: HostConfig): void {
  const { command } = runtime;
  host.learnConfig(config);
  if (command) {
    config.command = {
      ...config.command,
      [command.name]: { template: "", description: command.description },
    };
  }
  if (!runtime.serves(true)) ownTools.keepFromSubAgents(config);
}

async function follow(runtime: Runtime, host: OpenCode1, event: HostEvent): Promise<void> {
  switch (event.type) {
    case "session.created":
    case "session.updated":
      return host.learnSession(event.properties.info);
    case "session.deleted":
      return runtime.onDeleted(event.properties.info.id);
    case "session.status": {
      const { sessionID, status } = event.properties;
      return status.type === "idle" ? runtime.onIdle(sessionID) : runtime.onBusy(sessionID);
    }
    case "tui.command.execute": {
      const message = decodeCommand("toServer", event.properties.command);
      return message && runtime.watchPanel(message.sessionId);
    }
  }
}
