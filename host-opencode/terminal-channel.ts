/** How the plugin's server half and its terminal half talk. They may run in different processes. */
import type { PanelContent, ToastVariant } from "../host-shared/adapter.ts";

/** The panel has opened on a session. */
export interface ToServer {
  readonly type: "watch";
  readonly sessionId: string;
}

/** The server half of OpenCode 2 cannot show a toast itself. */
export type ToTerminal =
  | ({ readonly type: "panel" } & PanelContent)
  | { readonly type: "toast"; readonly message: string; readonly variant: ToastVariant };

interface Messages {
  readonly toServer: ToServer;
  readonly toTerminal: ToTerminal;
}

const MESSAGE_SCHEMA = { type: "object", additionalProperties: true } as const;

/** OpenCode 2: the terminal calls `toServer` and listens to `toTerminal`. */
export const TERMINAL_RPC = {
  id: "dcp-kernel",
  methods: { toServer: { input: MESSAGE_SCHEMA, output: MESSAGE_SCHEMA } },
  events: { toTerminal: { schema: MESSAGE_SCHEMA } },
} as const;

/**
 * OpenCode 1 has no RPC for plugins, but either half can publish a `tui.command.execute` event, which
 * both receive. The terminal ignores a command that it does not know.
 */
export function encodeCommand<Direction extends keyof Messages>(
  direction: Direction,
  message: Messages[Direction],
): string {
  return prefixOf(direction) + JSON.stringify(message);
}

export function decodeCommand<Direction extends keyof Messages>(
  direction: Direction,
  command: string,
): Messages[Direction] | undefined {
  const prefix = prefixOf(direction);
  return command.startsWith(prefix)
    ? (JSON.parse(command.slice(prefix.length)) as Messages[Direction])
    : undefined;
}

function prefixOf(direction: keyof Messages): string {
  return `${TERMINAL_RPC.id}.${direction} `;
}
