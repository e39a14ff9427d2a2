import { inputOf, type Account, type Bill, type Message, type Usage } from "../../kernel/index.ts";

/** About the size of OpenCode's system text and tool definitions, for a recording that does not tell. */
const USUAL_HOST_PROMPT_TOKENS = 10_000;

export function inputTokensOf({ usage }: Message): number {
  return usage ? inputOf(usage) : 0;
}

/**
 * Stands in for the provider. The recorded usage belongs to unpruned requests, so each reply reports
 * what the kernel's own cost model made of the pruned one.
 */
export class ModelledProvider {
  private readonly replies = new Map<Message, Message>();

  /** The recorded messages, with this replay's usage and model in place of their own. */
  history(recorded: readonly Message[]): Message[] {
    return recorded.map(
      (message) => this.replies.get(message) ?? (message.usage ? { ...message, usage: undefined } : message),
    );
  }

  /** Bills a request, and remembers its reply for the requests that follow. */
  answer(reply: Message, model: Message["model"], modelled: Account): Account {
    const account = this.replies.size === 0 ? withHostPrompt(modelled, reply) : modelled;
    const { tokens, cached } = account.actual;
    const output = reply.usage?.output ?? 0;
    const usage: Usage = { input: tokens - cached, cacheRead: cached, cacheWrite: 0, output };
    this.replies.set(reply, { ...reply, model, usage });
    return account;
  }
}

/**
 * An export lacks the host's system text and tools, and the kernel learns their size from the first reply.
 * The first request holds them too, and like the rest of it they are not cached yet.
 */
function withHostPrompt(account: Account, firstReply: Message): Account {
  const { actual, baseline } = account;
  const unexplained = inputTokensOf(firstReply) - baseline.tokens;
  const tokens = unexplained > 0 ? unexplained : USUAL_HOST_PROMPT_TOKENS;
  const share = tokens / Math.max(1, actual.tokens);
  const enlarged = (bill: Bill): Bill => ({
    ...bill,
    tokens: bill.tokens + tokens,
    cost: bill.cost + actual.cost * share,
    dollars: bill.dollars + actual.dollars * share,
  });
  return { ...account, actual: enlarged(actual), baseline: enlarged(baseline) };
}
