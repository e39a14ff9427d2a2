import { cacheRulesFor, type CacheRules } from "../planning/cache-rules.ts";
import { isManual, runsStrategies, type Visit } from "../request/visit.ts";

/** Whether and how a session is pruned. */
export interface StatusReport {
  /** `broken`: the config has errors, so nothing new is pruned. */
  readonly mode: "automatic" | "manual" | "broken";
  readonly modelId: string;
  readonly rules: CacheRules;
  /** `failed`: switched off for this session after it failed too often. */
  readonly strategies: readonly { readonly name: string; readonly state: "on" | "off" | "failed" }[];
  /** Config errors, and strategies that could not be loaded. */
  readonly problems: readonly string[];
}

export async function statusReport(visit: Visit): Promise<StatusReport> {
  const { conversation, settings, scanner, deadline } = visit;
  const installed = await deadline.race(settings.strategies());
  const { errors } = installed;
  return {
    mode: errors.length > 0 ? "broken" : isManual(visit) ? "manual" : "automatic",
    modelId: conversation.model.modelId,
    rules: cacheRulesFor(conversation.model, settings.config),
    strategies: installed.strategies.map(({ name, enabled }) => ({
      name,
      state: scanner.isSwitchedOff(name) ? "failed" : enabled && runsStrategies(visit) ? "on" : "off",
    })),
    problems: [...errors, ...installed.problems],
  };
}
