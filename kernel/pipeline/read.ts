/** Brings a session up to date with the host's messages, and says what there is to know about the request. */
import type { Config } from "../config/schema.ts";
import type { Conversation, Model, ModelName } from "../conversation/conversation.ts";
import type { History } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { storedEdit, type DraftSource } from "../edits/draft.ts";
import type { RequestRecord } from "../ledger/ledger-state.ts";
import { cacheRulesFor, modelName, type CacheRules } from "../planning/cache-rules.ts";
import { inputOf } from "../planning/calibration.ts";
import { sizeLimitFor } from "../planning/limits.ts";
import type { Attempt } from "../protection/protection.ts";
import type { Session } from "../session.ts";
import type { Settings } from "../settings.ts";

/** Our system text and tool definitions. */
export interface OwnPrompt {
  readonly fingerprint: string;
  readonly tokens: number;
}

/** What is known of a request before anything is decided. No stage changes it. */
export interface Request
  extends DraftSource, Pick<Settings, "config" | "directory" | "prompt" | "strategies"> {
  readonly now: number;
  readonly model: Model;
  readonly rules: CacheRules;
  readonly previous: PreviousRequest | undefined;
  /** Results that no assistant message follows and that were never sent. */
  readonly fresh: readonly TrackedCall[];
  readonly pruningTools: readonly ("discard" | "extract")[];
  readonly canFold: boolean;
  /** Folded steps with a call that has since been protected. */
  readonly unfolding: readonly TrackedMessage[];
  /** Whether a request of this size can only have been folded before. */
  readonly wasFolded: (tokens: number) => boolean;
  readonly isManual: boolean;
  readonly runsStrategies: boolean;
  /** Why the call is protected from this attempt, if it is. */
  readonly protection: (call: TrackedCall, attempt: Attempt) => string | undefined;
}

/** The request before this one, from the ledger and from the replies in the history. */
export interface PreviousRequest {
  /** When it last went out. */
  readonly time: number;
  readonly isSameModel: boolean;
  readonly isSamePrompt: boolean;
  readonly wasCompacted: boolean;
  /** How many of the present messages it held. */
  readonly messages: number;
  /** The answer to it, if there is one in the history. */
  readonly reply: TrackedMessage | undefined;
  /** False when requests went out that the ledger knows nothing of. */
  readonly isOnRecord: boolean;
}

export async function read(
  { messages, model, lacksRecall, pruningTools = [], warmedAt = 0 }: Conversation,
  session: Session,
  { config, directory, protection, prompt, strategies }: Settings,
  now: number,
  countsMeanwhile: boolean,
): Promise<Request> {
  await session.follow(messages, countsMeanwhile);
  const { history, canFold } = session;
  const ledger = session.ledger.state;
  const isManual = ledger.manual ?? config.manualMode.enabled;
  const circumstances = {
    pins: ledger.pins,
    pinnedFiles: ledger.pinnedFiles,
    canRecall: !lacksRecall,
    isAppendOnly: Boolean(model.isAppendOnly),
  };
  const { layout, unfolding } = await session.layOut({
    isProtected: (call, by) => protection(call, { by, action: "stay" }, circumstances) !== undefined,
    pins: ledger.pins,
    terms: [protection, JSON.stringify(ledger.pinnedFiles), circumstances.canRecall],
  });
  const reported = history.inMemory.findLast(({ source }) => source.usage)?.source.usage;
  const latestCalls = history.messages.findLast(({ role }) => role === "assistant")?.calls ?? [];
  const previous = previousRequest(history, ledger.request, modelName(model), prompt);
  return {
    now,
    model,
    rules: cacheRulesFor(model, config),
    config,
    directory,
    prompt,
    strategies,
    history,
    ledger,
    previous: previous && { ...previous, time: Math.max(previous.time, warmedAt) },
    fresh: latestCalls.filter(
      (call) => call.handle > (ledger.request?.sentThrough ?? 0) && !storedEdit(call),
    ),
    layout,
    unfolding,
    canFold,
    wasFolded: (tokens) =>
      ledger.folds.length > 0 || tokens > 2 * (reported ? inputOf(reported) : (model.inputLimit ?? Infinity)),
    pruningTools,
    isManual,
    runsStrategies: !isManual || config.manualMode.automaticStrategies,
    canRecall: !lacksRecall,
    sizeLimit: sizeLimitFor(model, config),
    protection: (call, attempt) => protection(call, attempt, circumstances),
    bindsReasoning: reasoningBinder(model, config),
  };
}

function previousRequest(
  history: History,
  record: RequestRecord | undefined,
  model: string,
  prompt: OwnPrompt,
): PreviousRequest | undefined {
  const { messages } = history;
  const isReply = ({ source }: TrackedMessage): boolean => source.role === "assistant" && !source.isSummary;
  const lastReply = messages.findLast(isReply);
  const lastSent = record && history.message(record.lastMessage);
  const replies = lastSent ? messages.slice(lastSent.index + 1).filter(isReply) : [];

  if (record && replies.length <= 1) {
    return {
      time: replies[0]?.source.time || record.time,
      isSameModel: record.model === model,
      isSamePrompt: record.prompt === prompt.fingerprint,
      wasCompacted: record.firstMessage !== messages[0]?.id,
      // After an undo, all that is left was sent before, except the new prompt.
      messages: ((lastSent ?? lastReply)?.index ?? -1) + 1,
      reply: replies[0],
      isOnRecord: true,
    };
  }
  if (!lastReply) return undefined;

  const { source, index } = lastReply;
  const wasCompacted = history.inMemory.some(
    ({ source: other }) => other.isSummary && other.time > source.time,
  );
  return {
    time: source.time,
    isSameModel: !source.model || modelName(source.model) === model,
    isSamePrompt: true,
    wasCompacted,
    messages: index,
    reply: wasCompacted ? undefined : lastReply,
    isOnRecord: false,
  };
}

/** A message's author decides, not the model in use, because the user may switch back. */
function reasoningBinder(current: Model, config: Config): Request["bindsReasoning"] {
  // Asked for every message, while a session meets only a few models.
  const verdicts: (readonly [ModelName, boolean])[] = [];
  return ({ source: { model = current } }) => {
    const isAuthor = ({ providerId, modelId }: ModelName): boolean =>
      modelId === model.modelId && providerId === model.providerId;
    for (const [author, binds] of verdicts) if (isAuthor(author)) return binds;
    const binds = cacheRulesFor(isAuthor(current) ? current : model, config).reasoning === "bound";
    verdicts.push([model, binds]);
    return binds;
  };
}
