/** One line per folded call, with its handle and how it ended. The oldest lines go first. */
import type { DigestSection, HistoryStep, ToolCall } from "../../kernel/strategy-api.ts";
import { diagnosticsOf, verdictOf } from "../support/diagnostics.ts";
import { latest, memoize } from "../support/memoize.ts";

/** A result as short as this stands in its line, and so does a diagnostic. */
const SHORT = { result: 120, diagnostic: 240 };
const NO_OUTPUT = /^\(.*no output\)$/;

const indexOf = latest<HistoryStep, DigestSection[]>();

export function callIndex(run: readonly HistoryStep[], characters: number): DigestSection[] {
  const calls = run.flatMap((step) => step.calls);
  let room = characters;
  const shown = calls.slice(1 + calls.findLastIndex((call) => (room -= lineOf(call).length + 3) < 0));
  return indexOf(run[0]!, [shown[0], shown.at(-1), shown.length < calls.length], () => {
    const title = shown.length < calls.length ? "The latest of the calls, in order" : "The calls, in order";
    return shown.length > 0 ? [{ title, text: shown.map(lineOf).join("\n") }] : [];
  });
}

const lineOf = memoize((call: ToolCall): string => {
  const outcome = [call.facts.failed ? "failed" : "", outcomeOf(call).replace(/\s+/g, " ").trim()].filter(
    Boolean,
  );
  return `#${call.handle} ${labelOf(call)}${outcome.length > 0 ? ` → ${outcome.join(": ")}` : ""}`;
});

function outcomeOf(call: ToolCall): string {
  const { text, lines, facts } = call;
  if (!facts.failed && (facts.kind === "write" || facts.kind === "edit" || facts.kind === "read")) return "";
  if (text.trim() === "" || NO_OUTPUT.test(text.trim())) return "no output";
  if (text.length <= SHORT.result && !text.includes("\x1b")) return text;
  const diagnostic = lines[diagnosticsOf(call)[0]?.start ?? -1] ?? "";
  const isPlain = diagnostic.length <= SHORT.diagnostic && !diagnostic.includes("\x1b");
  return verdictOf(call) || (isPlain ? diagnostic : "");
}

// Made at its first use, which keeps the locale data out of a worker's start.
let graphemes: Intl.Segmenter | undefined;

/** A command's label is often cut within its first path, so long paths give up their upper folders first. */
function labelOf({ tool, facts: { label, command } }: ToolCall): string {
  if (!command || !label.endsWith("…")) return label;
  const line = `${tool} ${command.slice(0, 1000)}`
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/(?<= )(?:\/[\w.@-]+){2,}((?:\/[\w.@-]+){2})/g, "…$1");
  if (line.length <= label.length && command.length <= 1000) return line.trimEnd();
  const { index = 0 } =
    (graphemes ??= new Intl.Segmenter()).segment(line).containing(Math.min(label.length, line.length) - 1) ??
    {};
  return `${line.slice(0, index)}…`;
}
