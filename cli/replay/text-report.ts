import { clip, table } from "../../host-shared/index.ts";
import { count, printable } from "../../kernel/index.ts";
import type { Report, SessionSummary } from "./report.ts";
import {
  blindEditSentence,
  CAVEAT,
  comparisonTable,
  priceSentences,
  sessionTable,
  strategyTable,
  titleOf,
  type Table,
} from "./wording.ts";

const MAX_NAME_LENGTH = 28;

export function renderText({ total, sessions }: Report): string {
  const only = sessions.length === 1 ? sessions[0] : undefined;
  const subject = only ? printable(titleOf(only)) : count(sessions.length, "session");
  const blocks = [
    ...(only ? [] : [tableLines(sessionTable(sessions, shortName))]),
    [`${subject}: ${count(total.requests, "request")}, ${count(total.prunes, "prune")}`],
    tableLines(comparisonTable(total)),
    tableLines(strategyTable(total)),
    [blindEditSentence(total), ...priceSentences(total), CAVEAT],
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
