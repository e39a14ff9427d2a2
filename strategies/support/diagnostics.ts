/** The lines of a result that say what went wrong, and how it ended. */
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

/** What a task runner or a build tool puts before each line, such as `@shop/web test: ` or `[INFO] `. */
const TASK_PREFIX = /^(?:\[[\w:. -]+\]|[\w@/.-]+[ :][a-z][\w:-]*:) +/;
/** How a line that sums up a run begins. */
const VERDICT = new RegExp(
  `^(?:${[
    /(?:=+ |(?:Tests?(?: Files| Suites)?|Ran all tests|Summary|Results?):? +)?\d+ (?:(?:tests?|specs?|checks?) )?(?:pass|fail|error)(?:ed|ing|s)?(?=$|[.,;]| [(|]| in \d)/,
    /(?:[#ℹ] (?:pass|fail) \d+|OK|PASS|Passed!.*|Failed!.*)$|(?:OK|FAILED) \(|ok *\t|FAIL\b/,
    /test result: |Tests run: \d|\d+ (?:examples?|tests?|runs?), (?:\d+ assertions?, )?\d+ failures?/,
    /(?:BUILD|Build) (?:SUCCESS|FAIL|succe|fail|complete)|(?:✓ )?(?:built in \d|Compiled successfully)|Failed to compile/,
    /Finished .* target\(s\)|error: could not compile|make(?:\[\d+\])?: \*\*\* /,
    /Found \d+ errors?\b|✖ \d+ problems?|\d+ issues[.:]$|Success: no issues|All (?:checks|tests) (?:have )?passed/,
    /(?:Command e|E)xited with code \d|Process (?:exited with code [1-9]|running with session)/,
    /\w+ tool terminated command|User aborted the command|Command (?:timed out|moved to the background)/,
  ]
    .map(({ source }) => source)
    .join("|")})`,
);
/** Tells the verdicts apart. A run that was stopped, or is not over, has not passed. */
const NOT_PASSED =
  /\b[1-9]\d* (?:\w+ )?(?:fail|error|problem|issue)|\b(?:fail|Failures:|Errors:) [1-9]|FAIL|^(?:Build f|Failed|error|make)|code [1-9]|running|terminated|aborted|timed out|background/;
/** `0 fail` is no news beside `12 pass`, and nor is a last suite without tests. */
const COUNTS_NOTHING = /^(?:0 \w+|[#ℹ] \w+ 0)$|ok\. 0 passed/;
const MAX_VERDICT_LENGTH = 160;
const MAX_LAST_LINE_LENGTH = 240;
/** A command that is run for its verdict, whether or not we can read that. */
const CHECKS =
  /(?<![\w/.-])(?:(?:py|vi)?test|jest|build|make|tsc|(?:es)?lint|(?:type)?check|vet|verify|deploy)(?![\w/.])/;
/** These quote the verdicts of other runs. */
const SHOWS_HISTORY = /^(?:cd \S+ && )?git (?:log|show|diff)\b[^;&\n]*$/;

interface Verdict {
  readonly line: number;
  readonly text: string;
  readonly hasPassed: boolean;
}

/** The lines of a result that say what went wrong, in order. */
export const diagnosticsOf = memoize(({ facts, text, lines }: ToolCall): LineRange[] => {
  if (!facts.failed && (facts.kind !== "command" || facts.reads.length > 0)) return [];
  const { pattern, first, last } = facts.failed ? OF_A_FAILURE : OF_A_SUCCESS;
  // Most output has none, which one search of all of it shows.
  if (!facts.failed && !text.includes("\x1b") && !pattern.test(text)) return [];
  const distinct = [...distinctLines(lines)];
  const diagnostic = distinct.filter(([text]) => pattern.test(text) && !PASSED.test(text));
  const chosen =
    facts.failed && diagnostic.length === 0
      ? distinct.slice(-last)
      : diagnostic.filter((_, rank) => rank < first || rank >= diagnostic.length - last);
  return chosen.map(([, line]) => lineAt(line));
});

/**
 * One short line of a command's output, without escape codes, that says how it ended: a test summary, for
 * example. Empty if there is none, or if the line would tell only half of it.
 */
export function verdictOf(call: ToolCall): string {
  const verdicts = verdictsOf(call);
  const last = verdicts.findLast(({ hasPassed }) => !(hasPassed && call.facts.failed));
  if (!last?.hasPassed) return last?.text ?? "";
  return verdicts.length > 1 || diagnosticsOf(call).some(({ start }) => start > last.line) ? "" : last.text;
}

/** The diagnostics and the verdicts, in order. Either without the other can mislead. */
export const outcomeOf = memoize((call: ToolCall): LineRange[] => {
  const { kind, failed, command = "" } = call.facts;
  const diagnostics = diagnosticsOf(call);
  const isCheck = kind === "command" && !failed && (diagnostics.length > 0 || CHECKS.test(command));
  return inOrder([
    ...diagnostics,
    ...(isCheck ? endingOf(call) : verdictsOf(call).map(({ line }) => lineAt(line))),
  ]);
});

/** The same for a result that overrules an earlier one, where even a plain last line is better than none. */
export const fullOutcomeOf = memoize((call: ToolCall): LineRange[] =>
  inOrder([...outcomeOf(call), ...endingOf(call)]),
);

export function hasVerdict(call: ToolCall): boolean {
  return verdictsOf(call).length > 0;
}

function endingOf(call: ToolCall): LineRange[] {
  if (hasVerdict(call)) return verdictsOf(call).map(({ line }) => lineAt(line));
  const last = call.lines.findLastIndex((line) => line.trim() !== "");
  return last >= 0 && call.lines[last]!.length <= MAX_LAST_LINE_LENGTH ? [lineAt(last)] : [];
}

/** The last verdict of either kind, in order: one command can run several suites. */
const verdictsOf = memoize(({ facts: { kind, command = "" }, lines }: ToolCall): Verdict[] => {
  if ((kind !== "command" && kind !== "other") || SHOWS_HISTORY.test(command)) return [];
  const latest = new Map<boolean, Verdict>();
  for (let line = 0; line < lines.length; line++) {
    const text = readable(lines[line]!);
    if (text.length > MAX_VERDICT_LENGTH) continue;
    const said = VERDICT.test(text) ? text : text.replace(TASK_PREFIX, "");
    if (!VERDICT.test(said) || COUNTS_NOTHING.test(said)) continue;
    const hasPassed = !NOT_PASSED.test(said);
    latest.set(hasPassed, { line, text, hasPassed });
  }
  return [...latest.values()].sort((a, b) => a.line - b.line);
});

/** Each readable line, with the index at which it first appears. */
function distinctLines(lines: readonly string[]): Map<string, number> {
  const firstSeen = new Map<string, number>();
  lines.forEach((line, index) => {
    const text = readable(line);
    if (text !== "" && !firstSeen.has(text)) firstSeen.set(text, index);
  });
  return firstSeen;
}

function readable(line: string): string {
  return line.length > MAX_LINE_LENGTH ? "" : stripVTControlCharacters(line).trim();
}

function inOrder(lines: readonly LineRange[]): LineRange[] {
  return [...new Set(lines.map(({ start }) => start))].sort((a, b) => a - b).map(lineAt);
}

function lineAt(start: number): LineRange {
  return { start, end: start + 1 };
}
