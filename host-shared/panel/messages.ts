/** What the panel and the server half say to each other. */

/** Plain JSON. Where the server half cannot show a toast, one travels as `{ type: "toast" }`. */
export interface TerminalMessage {
  readonly type: string;
  readonly [field: string]: unknown;
}

/** The panel has opened on a session. */
export interface WatchMessage extends TerminalMessage {
  readonly type: "watch";
  readonly sessionId: string;
}

export interface PanelMessage extends TerminalMessage {
  readonly type: "panel";
  readonly sessionId: string;
  readonly text: string;
  /** What to show once the cache has expired. A delay, since the two halves may not share a clock. */
  readonly later?: { readonly afterMs: number; readonly text: string } | undefined;
}

export function isWatch(message: TerminalMessage): message is WatchMessage {
  return message.type === "watch" && typeof message.sessionId === "string";
}

export function isPanel(message: TerminalMessage): message is PanelMessage {
  return message.type === "panel";
}
