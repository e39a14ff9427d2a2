import type { StatusReport } from "../../kernel/index.ts";
import { WIDTH } from "../text/layout.ts";
import { manualTerms, minutes } from "../text/wording.ts";

const STRATEGY_STATES = { on: "Strategies", off: "Switched off", failed: "Stopped after failures" };

export function describeStatus({ mode, modelId, rules, strategies, problems }: StatusReport): string[] {
  const strategyLines = Object.entries(STRATEGY_STATES).flatMap(([state, title]) => {
    const names = strategies.filter((each) => each.state === state).map(({ name }) => name);
    return names.length > 0 ? listLines(title, names) : [];
  });
  const modes = {
    automatic: "Pruning is active.",
    manual: `Manual mode: ${manualTerms(strategies.some(({ state }) => state === "on"))}.`,
    broken: "Pruning is paused until the config is mended.",
  };
  return [modes[mode], ...problems, ...(modelId ? describeRules(rules) : []), ...strategyLines];
}

function listLines(title: string, names: readonly string[]): string[] {
  const lines = [`${title}:`];
  for (const [index, name] of names.entries()) {
    const item = ` ${name}${index < names.length - 1 ? "," : ""}`;
    if (lines.at(-1)!.length + item.length > WIDTH) lines.push(" ");
    lines[lines.length - 1] += item;
  }
  return lines;
}

function describeRules(rules: StatusReport["rules"]): string[] {
  if (!rules.enabled) return ["Cache rules: this model has no cache"];
  const multiple = (price: number): string => `${Number(price.toFixed(3))}×`;
  const terms = `lasts ${minutes(rules.lifetimeMs)}, reads cost ${multiple(rules.readPrice)}, writes ${multiple(rules.writePrice)}`;
  return [
    `Cache rules (${rules.family}): ${terms}`,
    ...(rules.family === "unknown"
      ? ['These are cautious defaults. "cache" in dcp.jsonc overrides them.']
      : []),
    ...(rules.reasoning === "bound"
      ? ["An edit costs this model its reasoning, so prunes wait for a turn's end."]
      : []),
  ];
}
