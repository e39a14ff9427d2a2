import { count, printable } from "../../kernel/index.ts";
import type { Setting } from "./config.ts";
import type { Report } from "./examine.ts";
import type { Finding } from "./finding.ts";

const MARKS: Readonly<Record<Finding["status"], string>> = {
  ok: "ok",
  off: "-",
  warning: "WARN",
  failure: "FAIL",
};
const INDENT = " ".repeat(8);

export function countOf({ checks }: Report, status: Finding["status"]): number {
  return checks.flatMap(({ findings }) => findings).filter((finding) => finding.status === status).length;
}

export function render(report: Report, showDefaults: boolean): string {
  const blocks = [
    ...report.checks.map(({ title, findings }) => [title, ...findings.flatMap(findingLines)]),
    settingLines(report.settings, showDefaults),
    [verdict(report)],
  ];
  return blocks.map((lines) => lines.map(printable).join("\n")).join("\n\n");
}

/** Neighbours with the same cure share it. */
function findingLines(finding: Finding, index: number, all: readonly Finding[]): string[] {
  const cureOf = (each: Finding | undefined): string | undefined =>
    each && "cure" in each ? each.cure : undefined;
  const cure = cureOf(finding);
  const [first, ...more] = finding.text.split("\n");
  return [
    `  ${MARKS[finding.status]}`.padEnd(INDENT.length) + first,
    ...more.map((line) => INDENT + line),
    ...(cure && cure !== cureOf(all[index + 1]) ? [`${INDENT}→ ${cure}`] : []),
  ];
}

function settingLines(settings: readonly Setting[], showDefaults: boolean): string[] {
  const shown = settings.filter(({ origin }) => showDefaults || origin !== "default");
  const origins = [...new Set(shown.map(({ origin }) => origin))];
  return [
    "Settings, by where they come from",
    ...origins.flatMap((origin) => [
      `  ${origin}`,
      ...shown
        .filter((setting) => setting.origin === origin)
        .map(({ key, value }) => `${INDENT}${key} = ${JSON.stringify(value)}`),
    ]),
    ...(showDefaults ? [] : [`  ${settings.length - shown.length} have their default; --all lists them.`]),
  ];
}

function verdict(report: Report): string {
  const counts = (["failure", "warning"] as const).flatMap((status) => {
    const amount = countOf(report, status);
    return amount === 0 ? [] : [count(amount, status)];
  });
  return `${counts.join(", ") || "No problems found"}.`;
}
