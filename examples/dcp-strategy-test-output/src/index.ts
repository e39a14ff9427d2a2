import type { Gap, Shorten, Strategy, ToolCall } from "dcp-kernel/strategy";
import { passingRuns } from "./passing-runs.ts";

interface Options {
  readonly minLines: number;
}

const TEST_COMMAND = /\b(tests?|spec|vitest|jest|pytest|mocha|tox|gotestsum)\b/;
/** The totals of vitest, jest and pytest, and a line of go test. They show what `make check` ran. */
const TEST_REPORT = /Tests:? .{0,60}\d passed|\d passed.{0,60} in \d|^(ok {2}\t|--- PASS: )/m;
/** An agent that filters the output has chosen its lines. */
const FILTER = /\|\s*(grep|egrep|rg|awk)\b/;
/** A wrapper, as in `rtk read test.log`, hides from `facts.reads` that the output is a file's text. */
const PRINTS_FILE = /\s(read|cat|show) +[^\s|;&]/;

export default {
  apiVersion: 1,
  name: "testOutput",
  description: "Folds passing tests out of vitest, jest, pytest and go test output, and keeps every failure.",
  optionsSchema: {
    type: "object",
    properties: {
      minLines: {
        type: "integer",
        minimum: 2,
        default: 4,
        description: "The shortest run of passing lines that is folded.",
      },
    },
  },
  propose: ({ calls }, { minLines }) =>
    calls.filter((call) => call.fresh && isTestRun(call)).flatMap((call) => fold(call, minLines)),
} satisfies Strategy<Options>;

function isTestRun({ facts: { kind, reads, command = "" }, text }: ToolCall): boolean {
  if (kind !== "command" || reads.length > 0 || FILTER.test(command) || PRINTS_FILE.test(command))
    return false;
  return TEST_COMMAND.test(command) || TEST_REPORT.test(text);
}

function fold({ id, lines }: ToolCall, minLines: number): Shorten[] {
  const gaps = passingRuns(lines)
    .filter(({ start, end }) => end - start >= minLines)
    .map((run): Gap => ({ ...run, note: `${run.end - run.start} lines of passing tests` }));
  return gaps.length > 0 ? [{ action: "shorten", call: id, reason: "passing tests", gaps }] : [];
}
