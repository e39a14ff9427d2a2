import { stripVTControlCharacters } from "node:util";
import type { LineRange } from "dcp-kernel/strategy";

/** What a monorepo's task runner puts before each line, such as `@shop/web test: `. */
const TASK_PREFIX = /^\S+[ :]test\S*: /;

/** Lines that say only that something passed. */
const PASSED = [
  /^( +[✓✔√]|\(pass\)) /, // vitest, jest --verbose, mocha, bun test
  /^ ?PASS {1,2}\S/, // jest
  /^(\S+\.py )?\.+ *(\[ *\d+%\])?$/, // pytest
  /^\S+\.py::.* PASSED *(\[ *\d+%\])?$/, // pytest -v
  /^(\[gw\d+\] (\[ *\d+%\] )?)?PASSED \S+::/, // pytest -n and -rA
  /^\s*--- PASS: /, // go test -v
  /^(ok {2}\t\S+\t(?!.*coverage)|\? {3}\t\S+\t\[no test files\])/, // go test
];

/** `go test -v` announces a test before it knows how it ends. */
const GO_ANNOUNCEMENT = /^=== (?:RUN|PAUSE|CONT|NAME) +(\S+)/;
const GO_VERDICT = /^\s*--- (PASS|FAIL|SKIP): (\S+)/;

/** Lines that also say whose output or progress comes next. */
const HEADING = /^(=== | ?PASS |\S+\.py \.)/;

/** A failure's report can quote anything, also lines that look like a pass. */
const REPORT_START = /^(⎯+ (Failed|Unhandled)|\s*● |=+ (FAILURES|ERRORS) =|\s*\d+ failing)/;
const REPORT_END =
  /^( ?(PASS|FAIL) {1,2}\S+( \(.*\))?$|\s*Test (Files|Suites)|=+ (short test summary|\d+ \w+))/;

/** The runs of lines that can go without hiding a failure, a skip, a log line, coverage or the totals. */
export function passingRuns(rawLines: readonly string[]): LineRange[] {
  const lines = rawLines.map((line) => stripVTControlCharacters(line).trimEnd().replace(TASK_PREFIX, ""));
  const passed = passingLines(lines);
  const runs: { start: number; end: number }[] = [];
  for (const [index, line] of lines.entries()) {
    const headsKeptLine = HEADING.test(line) && Boolean(lines[index + 1]) && !passed[index + 1];
    if (!passed[index] || headsKeptLine) continue;
    const last = runs.at(-1);
    const isJoined = last?.end === index || (last?.end === index - 1 && lines[index - 1] === "");
    if (isJoined) last.end = index + 1;
    else runs.push({ start: index, end: index + 1 });
  }
  return runs;
}

function passingLines(lines: readonly string[]): boolean[] {
  const goTests = goVerdicts(lines);
  let isInReport = false;
  return lines.map((line) => {
    isInReport = isInReport ? !REPORT_END.test(line) : REPORT_START.test(line);
    // What follows a carriage return may be a failure that was drawn over the pass.
    if (line.includes("\r")) return false;
    const announced = GO_ANNOUNCEMENT.exec(line)?.[1];
    if (announced !== undefined) return goTests.get(announced) === true;
    return !isInReport && PASSED.some((pattern) => pattern.test(line));
  });
}

/** Whether each test passed every time. A test that panicked or hung has no verdict. */
function goVerdicts(lines: readonly string[]): Map<string, boolean> {
  const verdicts = new Map<string, boolean>();
  for (const line of lines) {
    const [, verdict, test] = GO_VERDICT.exec(line) ?? [];
    if (test !== undefined) verdicts.set(test, verdict === "PASS" && verdicts.get(test) !== false);
  }
  return verdicts;
}
