import type { Config } from "../config/schema.ts";
import type { Model, ModelName } from "../conversation/conversation.ts";
import type { TrackedMessage } from "../conversation/tracked.ts";
import { cacheRulesFor } from "../planning/cache-rules.ts";
import type { Visit } from "./visit.ts";

// Asked for every message of every request, while a session meets only a few models.
const verdicts = new WeakMap<Config, (ModelName & { readonly binds: boolean })[]>();

function bindsReasoning(model: Model, config: Config): boolean {
  const { providerId, modelId } = model;
  const known = verdicts.get(config) ?? [];
  for (const each of known) if (each.modelId === modelId && each.providerId === providerId) return each.binds;
  const binds = cacheRulesFor(model, config).reasoning === "bound";
  verdicts.set(config, [...known, { providerId, modelId, binds }]);
  return binds;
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
