import type { Config } from "../config/schema.ts";
import type { Model } from "../conversation.ts";
import type { TrackedMessage } from "../history/tracked.ts";
import { cacheRulesFor, modelName } from "../planning/cache-rules.ts";
import type { Visit } from "./visit.ts";

// Asked for every message of every request, while a session meets only a few models.
const verdicts = new WeakMap<Config, Map<string, boolean>>();

function bindsReasoning(model: Model, config: Config): boolean {
  if (!verdicts.has(config)) verdicts.set(config, new Map());
  const byModel = verdicts.get(config)!;
  const name = modelName(model);
  if (!byModel.has(name)) byModel.set(name, cacheRulesFor(model, config).reasoning === "bound");
  return byModel.get(name)!;
}

/**
 * True while a message carries reasoning that any earlier edit invalidates. Its author decides, not the
 * model in use, because the user may switch back.
 */
export function hasBoundReasoning(
  { conversation, settings, ledger }: Visit,
  { source }: TrackedMessage,
): boolean {
  return (
    source.reasoning.length > 0 &&
    bindsReasoning(source.model ?? conversation.model, settings.config) &&
    !ledger.state.withoutReasoning.has(source.id)
  );
}

/** A restore waits while it would cost the reasoning of the open turn. This is the first message where it would not. */
export function openReasoningEnd(visit: Visit): number {
  const last = visit.history.messages.findLast(
    (message) => message.source.role === "user" || hasBoundReasoning(visit, message),
  );
  return last?.source.role === "assistant" ? last.index : 0;
}
