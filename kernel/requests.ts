import type { Conversation, Message } from "./conversation/conversation.ts";
import type { Log } from "./log.ts";
import { read, type Request } from "./pipeline/read.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";
import type { SettingsSource } from "./settings.ts";

/** Stands for the prompt that must come before a finished turn's next request. */
export const NEXT_PROMPT_ID = "dcp-next-prompt";

/** The time in epoch milliseconds. */
export type Clock = () => number;

type Job<Result> = (request: Request, session: Session) => Result | Promise<Result>;

/** The way into a session, for requests, tools and commands alike. A job has the session to itself. */
export class Requests {
  constructor(
    private readonly settings: SettingsSource,
    private readonly sessions: Sessions,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /**
   * Gives nothing, without running `job`, for a session that we leave alone. A list that may be only a part
   * of the history, as a summariser's is, does not tell which branch the user is on.
   */
  async open<Result>(
    conversation: Conversation,
    job: Job<Result>,
    mayBePart = false,
  ): Promise<Result | undefined> {
    const { sessionId, isSubAgent = false, messages } = conversation;
    const settings = await this.settings.current();
    const { enabled, experimental } = settings.config;
    const isLeftAlone = !enabled || (isSubAgent && !experimental.allowSubAgents);
    this.log.debug(
      { sessionId, isSubAgent, messages: messages.length },
      isLeftAlone ? "left alone" : "entered",
    );
    if (isLeftAlone) return undefined;
    // While this thread reads the history, a worker starts or, from then on, counts.
    const countsMeanwhile = !mayBePart && settings.hasLoadedStrategies();
    if (!mayBePart && !countsMeanwhile) void settings.strategies();
    return this.sessions.use(sessionId, async (session) => {
      if (!mayBePart) session.ledger.followBranch(messages);
      return job(await read(conversation, session, settings, this.clock(), countsMeanwhile), session);
    });
  }

  /** For tools and commands, which look ahead to the next request. Rejects for a session that we leave alone. */
  async openNext<Result extends object>(conversation: Conversation, job: Job<Result>): Promise<Result> {
    const result = await this.open(withNextPrompt(conversation), job);
    if (result) return result;
    throw new Error(
      conversation.isSubAgent
        ? 'Pruning is off in subagent sessions. "experimental.allowSubAgents" switches it on.'
        : 'Pruning is off: the config says "enabled": false.',
    );
  }
}

/** Without it, the reasoning of a finished turn would count as an open turn's, and hold every edit back. */
function withNextPrompt(conversation: Conversation): Conversation {
  const last = conversation.messages.at(-1);
  if (!last?.usage || last.calls.length > 0) return conversation;
  const empty = { texts: [], reasoning: [], attachments: 0, calls: [] };
  const prompt: Message = { id: NEXT_PROMPT_ID, role: "user", time: last.time, ...empty };
  return { ...conversation, messages: [...conversation.messages, prompt] };
}
