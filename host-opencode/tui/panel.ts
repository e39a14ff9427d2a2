import type { ToServer } from "../terminal-channel.ts";
import type { PanelContent } from "../../host-shared/adapter.ts";
import type { Element, Toolkit } from "./toolkit.ts";

/** Each function is read again whenever the user switches session or theme. */
export interface PanelProps {
  readonly sessionId: () => string;
  readonly titleColor: () => unknown;
  readonly textColor: () => unknown;
}

/** The terminal's half of the sidebar: it shows the latest text that the server sent for a session. */
export class Panel {
  readonly #texts: () => Readonly<Record<string, string>>;
  readonly #setTexts: (texts: Readonly<Record<string, string>>) => void;
  readonly #expiries = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly toolkit: Toolkit,
    private readonly send: (message: ToServer) => Promise<unknown>,
  ) {
    [this.#texts, this.#setTexts] = toolkit.createSignal({});
  }

  receive({ sessionId, text, later }: PanelContent): void {
    const show = (shown: string): void => this.#setTexts({ ...this.#texts(), [sessionId]: shown });
    show(text);
    clearTimeout(this.#expiries.get(sessionId));
    if (later) this.#expiries.set(sessionId, setTimeout(show, later.afterMs, later.text).unref());
  }

  render({ sessionId, titleColor, textColor }: PanelProps): Element {
    const { createEffect, createElement, insert, setProp } = this.toolkit;
    const element = (tag: string, content: unknown, color?: () => unknown): Element => {
      const node = createElement(tag);
      insert(node, content);
      if (color) createEffect(() => setProp(node, "fg", color()));
      return node;
    };
    // If the server does not answer, the panel fills with the session's next request.
    createEffect(() => void this.send({ type: "watch", sessionId: sessionId() }).catch(() => undefined));
    return element("box", [
      element("text", element("b", "DCP"), titleColor),
      element("text", () => this.#texts()[sessionId()] ?? "No figures yet", textColor),
    ]);
  }
}
