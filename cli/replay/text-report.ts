import { clip, table } from "../../host-shared/index.ts";
import { count, printable } from "../../kernel/index.ts";
import type { Report, SessionSummary } from "./report.ts";
import {
  activity,
  blindEditSentence,
  CAVEAT,
  comparisonTable,
  lengthTable,
  missingPluginSentences,
  priceSentences,
  sessionTable,
  strategyTable,
  titleOf,
  type Table,
} from "./wording.ts";

const MAX_NAME_LENGTH = 28;

export function renderText(report: Report): string {
  const { total, sessions } = report;
  const only = sessions.length === 1 ? sessions[0] : undefined;
  const subject = only ? printable(titleOf(only)) : count(sessions.length, "session");
  const blocks = [
    ...(only ? [] : [tableLines(sessionTable(sessions, shortName))]),
    [`${subject}: ${activity(total)}`],
    tableLines(comparisonTable(total)),
    ...(only ? [] : [tableLines(lengthTable(report))]),
    tableLines(strategyTable(total)),
    [blindEditSentence(total), ...priceSentences(total), CAVEAT, ...missingPluginSentences(sessions)],
  ];
  return blocks.map((lines) => lines.join("\n")).join("\n\n");
}

function shortName(session: SessionSummary): string {
  return clip(titleOf(session), MAX_NAME_LENGTH);
}

function tableLines({ header, rows }: Table): string[] {
  const cells = [header, ...rows].map((row) => row.map(printable));
  return table(cells, "l".padEnd(header.length, "r"));
}
