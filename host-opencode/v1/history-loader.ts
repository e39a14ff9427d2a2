import { LRUCache } from "lru-cache";
import type { Message } from "../../kernel/index.ts";
import { MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import { type LatestMessages, takeUntil } from "../neutral.ts";
import { type Client, requiredDataOf, type SessionInfo } from "./api.ts";
import { isFinishedSummary, newestPrompt, sinceCompaction } from "./history.ts";
import { isRunning, readRequest } from "./messages.ts";
import type { StoredMessage, UserInfo } from "./stored.ts";

/** More than arrive between a request and the next command, the answers to earlier commands included. */
const NEWEST_MESSAGES = 50;

export interface SessionHistory {
  readonly messages: readonly Message[];
  /** It names the agent and the model in use. */
  readonly prompt: UserInfo | undefined;
}

/** OpenCode takes seconds to hand over a long history, so we ask only for what is newer than the kernel has. */
export class HistoryLoader {
  /** The sessions whose whole history the kernel was last given. */
  readonly #known = new LRUCache<string, Pick<SessionHistory, "prompt">>({ max: MAX_SESSIONS });

  constructor(
    private readonly client: Client,
    private readonly latestMessages: LatestMessages,
  ) {}

  remember(sessionId: string, prompt: UserInfo | undefined): void {
    this.#known.set(sessionId, { prompt });
  }

  forget(sessionId: string): void {
    this.#known.delete(sessionId);
  }

  /** The history as the next request would hold it, without calls that are still running. */
  async load({ id, revert }: SessionInfo): Promise<SessionHistory> {
    const [entry, messages] = [this.#known.get(id), this.latestMessages(id)];
    const known = entry && messages && { ...entry, messages };
    const history =
      (revert ? undefined : await this.#extend(id, known)) ??
      (await this.#loadWhole(id, revert?.messageID)) ??
      (await this.#loadPastRefusal(id, known, revert?.messageID));
    this.remember(id, history.prompt);
    return history;
  }

  /** Gives nothing unless the newest messages join on to what is known. */
  async #extend(id: string, known: SessionHistory | undefined): Promise<SessionHistory | undefined> {
    const newest = known && (await this.#fetch(id, NEWEST_MESSAGES));
    if (!known || !newest) return undefined;
    if (newest.length < NEWEST_MESSAGES) return read(newest);
    if (newest.some(isFinishedSummary)) return undefined;

    const { messages, prompt = known.prompt } = read(newest);
    const joint = known.messages.findLastIndex(({ id }) => id === messages[0]?.id);
    return joint < 0 ? undefined : { messages: known.messages.slice(0, joint).concat(messages), prompt };
  }

  async #loadWhole(id: string, undoneId: string | undefined): Promise<SessionHistory | undefined> {
    const stored = await this.#fetch(id);
    return stored && read(takeUntil(stored, ({ info }) => info.id === undoneId));
  }

  /** The message that cannot be listed was in a request, so what follows it is all that is missing. */
  async #loadPastRefusal(
    id: string,
    known: SessionHistory | undefined,
    undoneId: string | undefined,
  ): Promise<SessionHistory> {
    let newest: StoredMessage[] = [];
    for (let step = 64; step >= 1; step /= 2)
      newest = (await this.#fetch(id, newest.length + step)) ?? newest;
    const joint = newest.findIndex(({ info }) => info.id === known?.messages.at(-1)?.id);
    const added = newest.slice(Math.max(0, joint));
    if (!known || added.some(isFinishedSummary))
      throw new Error(
        "OpenCode cannot list a session that has a prompt with an output format. Send a message first.",
      );
    const { messages, prompt = known.prompt } = read(added);
    const all = known.messages.slice(0, joint < 0 ? undefined : -1).concat(messages);
    return { messages: takeUntil(all, (message) => message.id === undoneId), prompt };
  }

  /** Undefined if the list would hold a prompt with an output format, which OpenCode fails to encode. */
  async #fetch(id: string, limit?: number): Promise<StoredMessage[] | undefined> {
    const reply = this.client.session.messages({ path: { id }, query: { limit } });
    const { error } = await reply;
    return error && JSON.stringify(error).includes("OutputFormat") ? undefined : requiredDataOf(reply);
  }
}

function read(stored: readonly StoredMessage[]): SessionHistory {
  const visible = sinceCompaction(stored);
  const last = visible.at(-1);
  // Cut and not filtered, so that every call keeps its position.
  if (last) last.parts = takeUntil(last.parts, isRunning);
  return { messages: readRequest(visible).messages, prompt: newestPrompt(visible) };
}
