import type { Logger } from "pino";
import type { Conversation, Message } from "../conversation/conversation.ts";
import type { Entry } from "../ledger/entry.ts";
import type { Visit } from "../request/visit.ts";
import type { Visits } from "../request/visits.ts";
import { preview, type Preview } from "./preview.ts";

/** Stands for the prompt that must come before a finished turn's next request. */
export const NEXT_PROMPT_ID = "dcp-next-prompt";

/** The way into a session for tools and commands, which look ahead to its next request. */
export class Access {
  constructor(
    private readonly visits: Visits,
    private readonly log: Logger,
  ) {}

  /** Rejects, saying why, for a session that we leave alone. */
  async enter<Result extends object>(
    conversation: Conversation,
    job: (visit: Visit) => Result | Promise<Result>,
  ): Promise<Result> {
    const result = await this.visits.enter(withNextPrompt(conversation), job);
    if (result) return result;
    throw new Error(
      conversation.isSubAgent
        ? 'Pruning is off in subagent sessions. "experimental.allowSubAgents" switches it on.'
        : 'Pruning is off: the config says "enabled": false.',
    );
  }

  /** Also rejects when the deadline passes or the workers fail. */
  preview<Result extends object>(
    conversation: Conversation,
    job: (visit: Visit, ahead: Preview) => Result | Promise<Result>,
  ): Promise<Result> {
    return this.enter(conversation, async (visit) => job(visit, await preview(visit, this.log)));
  }
}

/** Rejects if the entry could not be stored, and so did not happen. */
export async function store({ ledger }: Visit, entry: Entry): Promise<void> {
  if (!(await ledger.commit(entry)))
    throw new Error("Nothing was changed: this session's ledger cannot be written.");
}

/** Without it, the reasoning of a finished turn would count as an open turn's, and hold every edit back. */
function withNextPrompt(conversation: Conversation): Conversation {
  const last = conversation.messages.at(-1);
  if (!last?.usage || last.calls.length > 0) return conversation;
  const empty = { texts: [], reasoning: [], attachments: 0, calls: [] };
  const prompt: Message = { id: NEXT_PROMPT_ID, role: "user", time: last.time, ...empty };
  return { ...conversation, messages: [...conversation.messages, prompt] };
}
