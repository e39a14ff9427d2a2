import { stripVTControlCharacters } from "node:util";
import type { LineRange, ToolCall } from "../../kernel/strategy-api.ts";
import { memoize } from "./memoize.ts";

/** The cause is usually among the first diagnostics, and the verdict among the last. */
const OF_A_FAILURE = {
  pattern: /(?:error|exception)\b|\b(?:fail(?:ed|ure|ing)?|fatal|panic(?:ked)?|not ok)\b|[✗✘✖×]/i,
  first: 8,
  last: 3,
};
/** A pipe hides the exit code, so a command that seems to have passed keeps what plainly says otherwise. */
const OF_A_SUCCESS = {
  pattern: /(?:[Ee]rror|ERROR|fatal|panic)(?::|\[| TS\d)|\bFAIL(?:ED)?\b|\b[1-9]\d* fail|[✗✘✖]/,
  first: 3,
  last: 1,
};
/** A passing test may well have "error" in its name. */
const PASSED = /^(?:[✓✔]|ok\b|\(pass\)|PASS\b|--- PASS|=== RUN)/;
/** A longer line is minified code or data, in which any word turns up. */
const MAX_LINE_LENGTH = 1000;

/** The lines of a result that say what went wrong, in order. */
export const diagnosticsOf = memoize(({ facts, lines }: ToolCall): LineRange[] => {
  if (!facts.failed && (facts.kind !== "command" || facts.reads.length > 0)) return [];
  const distinct = [...distinctLines(lines)];
  const { pattern, first, last } = facts.failed ? OF_A_FAILURE : OF_A_SUCCESS;
  const diagnostic = distinct.filter(([text]) => pattern.test(text) && !PASSED.test(text));
  const chosen =
    facts.failed && diagnostic.length === 0
      ? distinct.slice(-last)
      : diagnostic.filter((_, rank) => rank < first || rank >= diagnostic.length - last);
  return chosen.map(([, index]) => ({ start: index, end: index + 1 }));
});

/** Each readable line, with the index at which it first appears. */
function distinctLines(lines: readonly string[]): Map<string, number> {
  const firstSeen = new Map<string, number>();
  lines.forEach((line, index) => {
    const text = stripVTControlCharacters(line).trim();
    if (text !== "" && text.length <= MAX_LINE_LENGTH && !firstSeen.has(text)) firstSeen.set(text, index);
  });
  return firstSeen;
}
