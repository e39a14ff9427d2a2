/** A finished or running session of any agent, as a replay needs it. */
import type { Message } from "../kernel/index.ts";

export interface Recording {
  readonly id: string;
  readonly title: string;
  readonly directory: string;
  readonly isSubAgent: boolean;
  /**
   * The whole history, also from before its compactions. Each of those is one user message with `isSummary`.
   * Each assistant message answers one request, and has that request's time, model and usage.
   */
  readonly messages: readonly RecordedMessage[];
}

export interface RecordedMessage extends Message {
  /** True for a summary that the user is known to have asked for. */
  readonly isManual?: boolean | undefined;
}
