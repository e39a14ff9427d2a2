/** The originals of one session: what `recall` reads and searches, wherever it now is. */
import { setImmediate } from "node:timers/promises";
import type { Call, Message } from "../conversation/conversation.ts";
import { summaryOf, type History } from "../conversation/history.ts";
import { changedBy, splitCallKey, type TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { compactionNote } from "../edits/notes.ts";
import type { StoredCall } from "./ledger-state.ts";
import { unwritable, type Ledger } from "./ledger.ts";
import type { Original, OriginalsStore } from "./store.ts";
import { estimateTokens } from "../support/estimate.ts";
import { fingerprint } from "../support/fingerprint.ts";
import { thoseThatFit } from "../support/those-that-fit.ts";

/** The share of the window that the user's words from before a compaction may take. */
const EARLIER_WORDS_SHARE = 0.15;
/** Between turns of the event loop. */
const COPIES_AT_A_TIME = 50;

/** The id by which the model can recall a message's own words. */
export function wordsId(messageId: string): string {
  return `m${fingerprint(messageId).slice(0, 8)}`;
}

/** A message's words in the shape of a call, whose tool is its role. */
export function wordsOf({ role, texts, isSummary }: Message): Call {
  const tool = isSummary ? "summary" : role;
  return { providerId: "", tool, input: {}, result: texts.join("\n"), status: "completed", attachments: [] };
}

export class Archive {
  constructor(
    readonly originals: OriginalsStore,
    private readonly history: History,
    private readonly ledger: Ledger,
    /** Absent for a host that cannot look back past a compaction. */
    private readonly findInHost:
      ((messageId: string, position: number) => Promise<Call | undefined>) | undefined,
    private readonly report: (problem: string) => void,
  ) {}

  /** Says whether recall can give these calls back from now on, also after a compaction. */
  async keepCalls(calls: readonly TrackedCall[]): Promise<boolean> {
    return this.findInHost !== undefined || this.keep(calls.map(toOriginal));
  }

  /** Says whether they can be recalled and searched without their text in memory. */
  keepMessages(messages: readonly TrackedMessage[]): Promise<boolean> {
    return this.keep(
      messages
        .filter(({ isReleased }) => !isReleased)
        .flatMap(({ source, calls }) => [
          ...(source.texts.length > 0 ? [{ key: wordsId(source.id), call: wordsOf(source) }] : []),
          ...calls.map(toOriginal),
        ]),
    );
  }

  /** Copies from another session's, so that they outlive it. */
  async keepCopies(from: OriginalsStore, keys: readonly string[]): Promise<void> {
    for (let at = 0; at < keys.length; at += COPIES_AT_A_TIME) {
      const some = keys.slice(at, at + COPIES_AT_A_TIME);
      const calls = await Promise.all(some.map((key) => from.find(key).catch(() => undefined)));
      await this.keep(calls.flatMap((call, index) => (call ? { key: some[index]!, call } : [])));
      await setImmediate();
    }
  }

  /** The host replaces these messages with a summary. `window` is the size of a request, in tokens. */
  async keepCompacted(
    messages: readonly TrackedMessage[],
    now: number,
    window: number,
    carriesWords: boolean,
  ): Promise<void> {
    const { ledger } = this;
    // The list for a summariser may lack the earlier summary.
    const isAll = messages[0]?.id === ledger.state.request?.firstMessage;
    const earlier = isAll ? this.summarised(messages) : this.compactedBefore(messages);
    const standing = earlier.union(new Set(messages.map(({ id }) => id)));
    const undone = [...ledger.state.compacted.keys()].filter((id) => !standing.has(id));
    if (undone.length > 0) ledger.record({ compacted: undone.map((id) => [id, null]) });
    const unknown = messages.filter(({ id }) => !ledger.state.compacted.has(id));
    if (unknown.length === 0 || !(await this.keepMessages(unknown))) return;
    const isTyped = ({ role, isSummary, isAutomatic }: Message): boolean =>
      role === "user" && !isSummary && !isAutomatic;
    ledger.record({
      compacted: unknown.map(({ source }, at) => [
        source.id,
        { isTyped: isTyped(source), endedAt: unknown[at + 1]?.source.time ?? now },
      ]),
      compactedChanges: unknown.flatMap(({ calls }) =>
        calls.flatMap((call) => changedBy(call).map((path) => [path, call.handle] as const)),
      ),
    });
    ledger.record({
      earlierWords: carriesWords ? await this.earlierWords(EARLIER_WORDS_SHARE * window) : "",
    });
  }

  /** The ids of the messages that a history's summary stands for, oldest first. */
  summarised(messages = this.history.messages): Set<string> {
    return summaryOf(messages) ? this.compactedBefore(messages) : new Set();
  }

  async findCall({ key, fingerprint }: StoredCall): Promise<Call | undefined> {
    // The host may have cleared the result in its requests, and still have it in store.
    const call = this.history.call(key);
    const live = call?.message.isReleased ? undefined : call?.source;
    if (live && !live.isFixed) return live;
    const { messageId, position } = splitCallKey(key);
    const fromHost = await this.findInHost?.(messageId, position).catch(() => undefined);
    return fromHost ?? (await this.originals.find(fingerprint)) ?? live;
  }

  async findWords(id: string): Promise<Call | undefined> {
    const live = this.history.inMemory.find((message) => wordsId(message.id) === id);
    return live ? wordsOf(live.source) : this.originals.find(id);
  }

  /** After an undo to before a compaction, a history holds a part of what that replaced, and the rest is undone. */
  private compactedBefore(messages: readonly TrackedMessage[]): Set<string> {
    const held = new Set(messages.map(({ id }) => id));
    const ids = [...this.ledger.state.compacted.keys()];
    const end = ids.findIndex((id) => held.has(id));
    return new Set(end < 0 ? ids : ids.slice(0, end));
  }

  /** The first prompt, and the newest that fit. */
  private async earlierWords(tokens: number): Promise<string> {
    const { compacted, lastHandle } = this.ledger.state;
    const typed = [...compacted].filter(([, { isTyped }]) => isTyped);
    const found = await Promise.all(typed.map(([id]) => this.originals.find(wordsId(id))));
    const prompts = found.flatMap((words) => words ?? []);
    const best = [...prompts.slice(0, 1), ...prompts.slice(1).reverse()];
    const chosen = new Set(thoseThatFit(best, tokens, ({ result }) => estimateTokens(result)));
    const texts = prompts.filter((prompt) => chosen.has(prompt)).map(({ result }) => result);
    return prompts.length > 0 ? compactionNote(texts, prompts.length - texts.length, lastHandle) : "";
  }

  private async keep(originals: readonly Original[]): Promise<boolean> {
    try {
      if (originals.length > 0) await this.originals.keep(originals);
      return true;
    } catch (error) {
      this.report(unwritable(this.originals.file, error));
      return false;
    }
  }
}

function toOriginal({ fingerprint, source }: TrackedCall): Original {
  return { key: fingerprint, call: source };
}
