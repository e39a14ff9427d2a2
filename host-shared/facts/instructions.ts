/**
 * What a host or another plugin adds to a result, such as a folder's AGENTS.md or a team's rule. It is
 * often sent only once, so it is never pruned. We know it by its place outside the tool's own format.
 */
import type { LineRange } from "../../kernel/index.ts";
import type { ToolRole } from "./tool-names.ts";

/** Where a file or a web page could imitate an addition, this many characters count as one at most. */
const MAX_DOUBTFUL_LENGTH = 4000;
const REMINDER = { opening: "<system-reminder>", closing: "</system-reminder>" };

const LINE = "[^\\n]*";
const DIAGNOSTICS = `(?:\\n+LSP errors detected in${LINE}\\n<diagnostics[^]*?</diagnostics>)*`;
const CHANGE_REPORT = [
  "(?:Edit applied|Wrote file) successfully\\.",
  `(?:(?:Wrote|Created) file successfully:|Successfully (?:replaced|wrote)) ${LINE}`,
  `Edited ${LINE} \\(\\d+ replacements?\\)`,
  `(?:Exit code: 0\\nWall time${LINE}\\nOutput:\\n)?Success\\. Updated the following files:(?:\\n[AMD] ${LINE})*`,
].join("|");
/** What OpenCode says after a search that it has cut. */
const CUT_NOTICES = `(?:\\n+(?:\\((?:Results|Some paths) |\\.\\.\\.\\d+ \\w+ truncated|The tool call succeeded but|Use (?:Grep|the Task tool) to |\\[showing )${LINE})*`;
const MATCHES = `Found \\d+ matches${LINE}(?:\\n+(?:${LINE}:\\n)?  Line \\d+:${LINE})*`;
const PATH = `(?:[A-Za-z]:)?[/\\\\]${LINE}`;

/** The tools whose own output has a known start and end, by name or by role. Reads find theirs. */
const FORMATS = new Map(
  Object.entries({
    edit: `(?:${CHANGE_REPORT})${DIAGNOSTICS}`,
    write: `(?:${CHANGE_REPORT})${DIAGNOSTICS}`,
    grep: `^No (?:files|matches) found(?=\\n|$)|${MATCHES}${CUT_NOTICES}`,
    glob: `No files found|${PATH}(?:\\n${PATH})*${CUT_NOTICES}`,
    todowrite: "\\[\\]|\\[(?:\\n [^\\n]*)+\\n\\]",
  }).map(([tool, source]) => [tool, new RegExp(`(?<=^|\\n)(?:${source})`)]),
);

/** For any tool but a read. */
export function findInstructions(tool: string, role: ToolRole, result: string): LineRange | undefined {
  const match = (FORMATS.get(role) ?? FORMATS.get(tool))?.exec(result);
  if (!match) return findReminders(result);
  const end = match.index + match[0].length;
  if (match[0].length === result.length) return undefined;
  const sharesLastLine = /^[^\S\n]*\S/.test(result.slice(end));
  const own = { start: lineAt(result, match.index), end: lineAt(result, end) + (sharesLastLine ? 0 : 1) };
  return outside(result.split("\n"), own);
}

/** The text before and after the tool's `own` lines. With both, the one range holds those lines too. */
export function outside(lines: readonly string[], own: LineRange): LineRange | undefined {
  const isAdded = (line: string, index: number): boolean =>
    (index < own.start || index >= own.end) && line.trim() !== "";
  const start = lines.findIndex(isAdded);
  return start < 0 ? undefined : { start, end: lines.findLastIndex(isAdded) + 1 };
}

/** True when it would do no harm if these lines came from a file. */
export function isSmall(lines: readonly string[], range: LineRange | undefined): boolean {
  return !range || lines.slice(range.start, range.end).join("\n").length <= MAX_DOUBTFUL_LENGTH;
}

/** A result of any form can have reminders at its end, or else at its start. */
export function findReminders(result: string): LineRange | undefined {
  const { opening, closing } = REMINDER;
  const last = result.indexOf(`\n${opening}`, result.length - MAX_DOUBTFUL_LENGTH);
  const isAtStart = result.startsWith(opening);
  if (last >= 0 && result.includes(closing, last)) {
    const start = isAtStart && result.length <= MAX_DOUBTFUL_LENGTH ? 0 : lineAt(result, last + 1);
    return { start, end: lineAt(result, result.trimEnd().length) + 1 };
  }
  const first = isAtStart ? `${result}\n`.lastIndexOf(`${closing}\n`, MAX_DOUBTFUL_LENGTH) : -1;
  return first < 0 ? undefined : { start: 0, end: lineAt(result, first) + 1 };
}

/** The index of the line that holds this offset. */
export function lineAt(text: string, offset: number): number {
  let line = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
