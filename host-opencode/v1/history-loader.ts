import { LRUCache } from "lru-cache";
import type { Message } from "../../kernel/index.ts";
import { REMEMBERED_HISTORIES } from "../../host-shared/host-calls.ts";
import { takeUntil } from "../neutral.ts";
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

/** OpenCode takes seconds to hand over a long history, so we ask only for what is newer than we know. */
export class HistoryLoader {
  readonly #known = new LRUCache<string, SessionHistory>({ max: REMEMBERED_HISTORIES });

  constructor(private readonly client: Client) {}

  remember(sessionId: string, history: SessionHistory): void {
    this.#known.set(sessionId, history);
  }

  /** The history as the next request would hold it, without calls that are still running. */
  async load({ id, revert }: SessionInfo): Promise<SessionHistory> {
    if (revert) return read(takeUntil(await this.#fetch(id), ({ info }) => info.id === revert.messageID));
    const history = (await this.#extend(id)) ?? read(await this.#fetch(id));
    this.remember(id, history);
    return history;
  }

  /** Gives nothing unless the newest messages join on to what is known. */
  async #extend(id: string): Promise<SessionHistory | undefined> {
    const known = this.#known.get(id);
    if (!known) return undefined;
    const newest = await this.#fetch(id, NEWEST_MESSAGES);
    if (newest.length < NEWEST_MESSAGES) return read(newest);
    if (newest.some(isFinishedSummary)) return undefined;

    const { messages, prompt = known.prompt } = read(newest);
    const joint = known.messages.findLastIndex(({ id }) => id === messages[0]?.id);
    return joint < 0 ? undefined : { messages: known.messages.slice(0, joint).concat(messages), prompt };
  }

  #fetch(id: string, limit?: number): Promise<StoredMessage[]> {
    return requiredDataOf(this.client.session.messages({ path: { id }, query: { limit } }));
  }
}

function read(stored: readonly StoredMessage[]): SessionHistory {
  const visible = sinceCompaction(stored);
  const last = visible.at(-1);
  // Cut and not filtered, so that every call keeps its position.
  if (last) last.parts = takeUntil(last.parts, isRunning);
  return { messages: readRequest(visible).messages, prompt: newestPrompt(visible) };
}
