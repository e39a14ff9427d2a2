/** The parts of each OpenCode line's terminal API that we use. */
import type { TERMINAL_RPC, ToServer, ToTerminal } from "../terminal-channel.ts";
import type { Element } from "./toolkit.ts";

interface CommandEvent {
  readonly type: "tui.command.execute";
  readonly properties: { readonly command: string };
}

export interface Terminal1 {
  readonly client: { readonly tui: { publish(request: { body: CommandEvent }): Promise<unknown> } };
  readonly event: { on(type: CommandEvent["type"], listener: (event: CommandEvent) => void): unknown };
  readonly theme: { readonly current: { readonly text: unknown; readonly textMuted: unknown } };
  readonly slots: {
    register(plugin: {
      order: number;
      slots: { sidebar_content(context: unknown, props: { session_id: string }): Element };
    }): unknown;
  };
}

interface Location {
  readonly directory: string;
}

export interface Terminal2 {
  readonly client: {
    rpc(definition: typeof TERMINAL_RPC): {
      toServer(message: ToServer, options: { location: Location | undefined }): Promise<unknown>;
      readonly events: {
        on(name: "toTerminal", listener: (event: { data: ToTerminal }) => void): () => void;
      };
    };
  };
  readonly data: { readonly session: { get(id: string): { readonly location: Location } | undefined } };
  readonly theme: { readonly text: { readonly base: unknown; readonly muted: unknown } };
  readonly ui: {
    readonly toast: { show(toast: { message: string; variant: string }): void };
    slot(claim: { append: "sidebar.content"; render(props: { sessionID: string }): Element }): unknown;
  };
}
