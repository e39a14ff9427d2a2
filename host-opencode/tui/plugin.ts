/** The plugin's terminal half. OpenCode 1 calls `tui` and OpenCode 2 calls `setup`. */
import { decodeCommand, encodeCommand, TERMINAL_RPC, type ToServer } from "../terminal-channel.ts";
import type { Terminal1, Terminal2 } from "./api.ts";
import { Panel } from "./panel.ts";
import { loadToolkit } from "./toolkit.ts";

/** Just below OpenCode 1's own context panel. */
const SIDEBAR_ORDER = 150;

export default {
  id: "dcp-kernel",

  async tui({ client, event, slots, theme }: Terminal1): Promise<void> {
    const toolkit = await loadToolkit();
    if (!toolkit) return;
    const panel = new Panel(toolkit, (message) => {
      const properties = { command: encodeCommand("toServer", message) };
      return client.tui.publish({ body: { type: "tui.command.execute", properties } });
    });
    event.on("tui.command.execute", ({ properties }) => {
      const message = decodeCommand("toTerminal", properties.command);
      if (message?.type === "panel") panel.receive(message);
    });
    slots.register({
      order: SIDEBAR_ORDER,
      slots: {
        sidebar_content: (_, props) =>
          panel.render({
            sessionId: () => props.session_id,
            titleColor: () => theme.current.text,
            textColor: () => theme.current.textMuted,
          }),
      },
    });
  },

  async setup(terminal: Terminal2): Promise<() => void> {
    const { client, data, ui } = terminal;
    const server = client.rpc(TERMINAL_RPC);
    const toolkit = await loadToolkit();
    // One server serves every project, each with a plugin of its own.
    const send = (message: ToServer): Promise<unknown> =>
      server.toServer(message, { location: data.session.get(message.sessionId)?.location });
    const panel = toolkit && new Panel(toolkit, send);
    if (panel) {
      ui.slot({
        append: "sidebar.content",
        render: (props) =>
          panel.render({
            sessionId: () => props.sessionID,
            titleColor: () => terminal.theme.text.base,
            textColor: () => terminal.theme.text.muted,
          }),
      });
    }
    return server.events.on("toTerminal", ({ data: message }) => {
      if (message.type === "toast") ui.toast.show({ message: message.message, variant: message.variant });
      else panel?.receive(message);
    });
  },
};
