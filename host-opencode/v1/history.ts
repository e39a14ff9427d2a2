/** Which of a session's stored messages a request holds. */
import type { StoredMessage, UserInfo } from "./stored.ts";

export function isFinishedSummary({ info }: StoredMessage): boolean {
  return info.role === "assistant" && Boolean(info.summary && info.finish && !info.error);
}

/** The latest compaction's question and summary, then the tail that it kept, then everything newer. */
export function sinceCompaction(stored: readonly StoredMessage[]): StoredMessage[] {
  const summaryAt = stored.findLastIndex(isFinishedSummary);
  const summary = stored[summaryAt]?.info;
  const questionAt = stored.findLastIndex(
    ({ info }) => summary?.role === "assistant" && info.id === summary.parentID,
  );
  const compaction = stored[questionAt]?.parts.find((part) => part.type === "compaction");
  if (!compaction) return [...stored];
  const tailAt = stored.findIndex(({ info }) => info.id === compaction.tail_start_id);
  const tail = tailAt < 0 ? [] : stored.slice(tailAt, questionAt);
  return [...stored.slice(questionAt, summaryAt + 1), ...tail, ...stored.slice(summaryAt + 1)];
}

/** It names the agent and the model in use. A compaction's question stands first, before the older tail. */
export function newestPrompt(messages: readonly StoredMessage[]): UserInfo | undefined {
  const [first, last] = [messages[0]?.info, messages.findLast(({ info }) => info.role === "user")?.info];
  if (last?.role !== "user") return undefined;
  return first?.role === "user" && first.time.created > last.time.created ? first : last;
}
