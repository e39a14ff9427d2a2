import { excerpt, count, type CallReport } from "../../kernel/index.ts";
import { paragraphs } from "../text/layout.ts";

/** Sets anyone's text off from ours. */
const MARGIN = "│ ";
/** A result ends with its verdict and our markers. */
const EXCERPT = { firstLines: 20, lastLines: 10, lineLength: 1000 };

const STATES = {
  whole: "whole",
  shortened: "shortened",
  pruned: "pruned",
  folded: "folded with its step",
  absent: "no longer in the context",
};

export function describeCall(report: CallReport, showsAll: boolean): string {
  const { handle, label, state, reason, isPending, protection, original, attachments, sent } = report;
  const quote = (text: string): string[] => quoted(text, showsAll ? undefined : `/dcp show ${handle} all`);
  const when = isPending ? "From the next request on it is" : "It is";
  const withFiles = attachments > 0 ? `, and ${count(attachments, "attachment")}` : "";
  const args = Object.entries(report.input).flatMap(([name, value]) => {
    const note = report.omittedArguments.includes(name) ? " (left out)" : "";
    return quote(`${name}${note}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  });
  return paragraphs(
    [
      `#${handle} ${label}`,
      `${when} ${STATES[state]}${reason ? ` (${reason})` : ""}.`,
      ...(protection ? [`Protection: ${protection}.`] : []),
    ],
    args.length > 0 ? ["Arguments", ...args] : [],
    sent === undefined ? [] : [`What the model sees${state === "whole" ? withFiles : ""}`, ...quote(sent)],
    state === "whole" && sent?.startsWith(original) ? [] : [`The original${withFiles}`, ...quote(original)],
  );
}

export function describeDigests(digests: readonly string[]): string {
  if (digests.length === 0) return "There is no digest. /dcp list shows what is folded or waiting.";
  return paragraphs(...digests.map((text) => ["What the model sees", ...quoted(text)]));
}

/** With `commandForAll`, a long text is cut short. */
function quoted(text: string, commandForAll?: string): string[] {
  const lines = text.split(/\r?\n/).map((line) => MARGIN + line.replaceAll("\t", "    "));
  if (!commandForAll) return lines;
  const { firstLines, lastLines, lineLength } = EXCERPT;
  const hidden = lines.length - firstLines - lastLines;
  const gap = `… ${count(hidden, "more line")}, which ${commandForAll} shows`;
  return (hidden > 1 ? lines.toSpliced(firstLines, hidden, gap) : lines).map((line) =>
    excerpt(line, 0, lineLength),
  );
}
