import type { Logger } from "pino";
import type { Host, Notice } from "./host.ts";

export interface Problem {
  readonly message: string;
  readonly sessionId?: string | undefined;
  /** Problems with the same cause are told once. The log gets this, and the message only by default. */
  readonly cause?: string;
}

export class Notifier {
  private readonly told = new Set<string>();

  constructor(
    private readonly host: Pick<Host, "notify">,
    private readonly log: Logger,
  ) {}

  problem({ message, sessionId, cause = message }: Problem): void {
    const key = `${sessionId ?? ""} ${cause}`;
    if (this.told.has(key)) return;
    this.told.add(key);
    this.log.warn({ sessionId }, cause);
    this.send({ kind: "problem", sessionId, message });
  }

  send(notice: Notice): void {
    try {
      this.host.notify?.(notice);
    } catch (error) {
      this.log.warn({ err: error }, "the host could not show a notice");
    }
  }
}
