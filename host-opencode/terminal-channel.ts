/** How the plugin's server half and its terminal half talk. They may run in different processes. */
import type { TerminalMessage } from "../host-shared/panel/messages.ts";

export type { TerminalMessage };

const MESSAGE_SCHEMA = { type: "object", additionalProperties: true } as const;

/** OpenCode 2: the terminal calls `toServer` and listens to `toTerminal`. */
export const TERMINAL_RPC = {
  id: "dcp-kernel",
  methods: { toServer: { input: MESSAGE_SCHEMA, output: MESSAGE_SCHEMA } },
  events: { toTerminal: { schema: MESSAGE_SCHEMA } },
} as const;

type Direction = "toServer" | "toTerminal";

/**
 * OpenCode 1 has no RPC for plugins, but either half can publish a `tui.command.execute` event, which
 * both receive. The terminal ignores a command that it does not know.
 */
export function encodeCommand(direction: Direction, message: TerminalMessage): string {
  return prefixOf(direction) + JSON.stringify(message);
}

export function decodeCommand(direction: Direction, command: string): TerminalMessage | undefined {
  const prefix = prefixOf(direction);
  return command.startsWith(prefix)
    ? (JSON.parse(command.slice(prefix.length)) as TerminalMessage)
    : undefined;
}

function prefixOf(direction: Direction): string {
  return `${TERMINAL_RPC.id}.${direction} `;
}
