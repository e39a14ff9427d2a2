import type { Logger } from "pino";
import type { Conversation } from "../conversation/conversation.ts";
import type { KernelOptions } from "../kernel-options.ts";
import type { Sessions } from "../sessions.ts";
import type { SettingsSource } from "../settings.ts";
import { Deadline } from "../support/deadline.ts";
import { estimateTokens } from "../support/estimate.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { timeSlice } from "../support/time-slice.ts";
import type { OwnPrompt, Visit } from "./visit.ts";

/** The way into a session, for requests, tools and commands alike. */
export class Visits {
  private readonly prompt: OwnPrompt;

  constructor(
    private readonly options: KernelOptions,
    private readonly settings: SettingsSource,
    private readonly sessions: Sessions,
    private readonly log: Logger,
  ) {
    const { prompt = "" } = options;
    this.prompt = { fingerprint: fingerprint(prompt), tokens: estimateTokens(prompt) };
  }

  /** Gives nothing, without running `job`, for a session that we leave alone. */
  async enter<Result>(
    conversation: Conversation,
    job: (visit: Visit) => Result | Promise<Result>,
  ): Promise<Result | undefined> {
    const { sessionId, isSubAgent = false, messages } = conversation;
    // The host has just read its messages for us.
    await timeSlice.giveWay();
    const settings = await this.settings.current();
    const { enabled, experimental, workers } = settings.config;
    const isLeftAlone = !enabled || (isSubAgent && !experimental.allowSubAgents);
    this.log.debug(
      { sessionId, isSubAgent, messages: messages.length },
      isLeftAlone ? "left alone" : "entered",
    );
    if (isLeftAlone) return undefined;

    const deadline = new Deadline(workers.deadlineMs);
    return this.sessions.use(sessionId, async (session) => {
      await this.sessions.read(session, messages);
      const now = this.options.now?.() ?? Date.now();
      return job({ ...session, conversation, settings, prompt: this.prompt, deadline, now });
    });
  }
}
