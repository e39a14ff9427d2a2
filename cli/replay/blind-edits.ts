import type { Call, Message, Outgoing, Rewrite } from "../../kernel/index.ts";

/** A shorter line, such as `});`, says nothing about where the model read it. */
const MIN_TELLING_LENGTH = 16;

/** The quoted lines that are worth looking for. */
export function tellingLines(quotes: readonly string[]): string[] {
  return [...new Set(quotes.map((line) => line.trim()))].filter(({ length }) => length >= MIN_TELLING_LENGTH);
}

/** True if pruning took one of these lines out of the request, and left it nowhere else. */
export function hidesAny(lines: readonly string[], messages: readonly Message[], sent: Outgoing): boolean {
  const isShown = (line: string): boolean =>
    messages.findLast((message) => messageShows(message, line, sent)) !== undefined;
  const wasThere = (line: string): boolean => [...sent.rewrites.keys()].some((call) => callShows(call, line));
  return lines.some((line) => !isShown(line) && wasThere(line));
}

function messageShows(message: Message, line: string, { rewrites, withoutReasoning }: Outgoing): boolean {
  return (
    message.calls.some((call) => callShows(call, line, rewrites.get(call))) ||
    holds(message.texts, line) ||
    (!withoutReasoning.has(message) && holds(message.reasoning, line))
  );
}

function callShows(call: Call, line: string, rewrite?: Rewrite): boolean {
  return (
    (rewrite ?? call).result.includes(line) ||
    Object.entries(call.input).some(
      ([name, value]) => !rewrite?.omitArguments.includes(name) && holds(value, line),
    )
  );
}

function holds(value: unknown, line: string): boolean {
  if (typeof value === "string") return value.includes(line);
  return (
    typeof value === "object" && value !== null && Object.values(value).some((each) => holds(each, line))
  );
}
