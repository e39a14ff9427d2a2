/** What stays of a result that goes with nothing to take its place. */
import type { Remove, ToolCall } from "../../kernel/strategy-api.ts";
import { fullOutcomeOf, hasVerdict, outcomeOf } from "./diagnostics.ts";
import { outlineOf } from "./outline.ts";
import { purposeOf } from "./repeats.ts";

/** What the runs of one call have shown so far. */
interface Runs {
  readonly latest: ToolCall;
  readonly haveVaried: boolean;
  readonly haveFailed: boolean;
}

/**
 * An earlier result of the same call may stay longer, if it is small or holds diagnostics. It must not pass
 * for the last word, so what stays of a later one says that things have changed.
 */
export function remainsOf(calls: readonly ToolCall[]): (call: ToolCall) => Pick<Remove, "keep" | "summary"> {
  const runsOf = new Map<string, Runs>();
  const overruling = new Map<ToolCall, Runs>();
  for (const call of calls) {
    const purpose = purposeOf(call);
    const before = runsOf.get(purpose);
    const runs = {
      latest: call,
      haveVaried: before !== undefined && (before.haveVaried || !endsAlike(before.latest, call)),
      haveFailed: call.facts.failed || before?.haveFailed === true,
    };
    runsOf.set(purpose, runs);
    if (runs.haveVaried) overruling.set(call, runs);
  }

  return (call) => {
    const runs = overruling.get(call);
    if (!runs) return { keep: outcomeOf(call), summary: outlineOf(call) };
    const { kind, failed, command } = call.facts;
    const hasRecovered = runs.haveFailed && !failed && !hasVerdict(call);
    const news = hasRecovered ? "succeeded this time" : "differs from an earlier result of this call";
    const isReport =
      kind === "other" || kind === "command" || (kind === "read" && /\btail\b/.test(command ?? ""));
    return {
      keep: isReport ? fullOutcomeOf(call) : outcomeOf(call),
      summary: [news, outlineOf(call)].filter(Boolean).join("; "),
    };
  };
}

function endsAlike(a: ToolCall, b: ToolCall): boolean {
  return a.text === b.text && a.facts.failed === b.facts.failed;
}
