import type { Call, Facts, LineRange } from "../../kernel/index.ts";

/** OpenCode 1 puts three lines of tags before a file's text, OpenCode 2 one sentence. */
const FILE_HEADER = /^(?:<path>.*<\/path>\n<type>file<\/type>\n<content>|Read file )/;
/** In sessions from early releases of OpenCode 1, the first line follows the tag without a break. */
const NUMBERED = /^(?:<content>)?(\d+):(?: |$)/;
const CUT_LINE = /\.\.\. \(line truncated to \d+ chars\)$/;

export function describeRead(call: Call, path: string): Partial<Facts> {
  const base = { kind: "read", paths: [path] } as const;
  if (call.status === "error") return base;
  const lines = call.result.split("\n");
  const header = FILE_HEADER.exec(call.result)?.[0];
  if (header === undefined) {
    const isListing =
      call.result.includes("<type>directory</type>") || call.result.startsWith("Read directory ");
    const reads = call.attachments.length > 0 ? [{ path, whole: true }] : [];
    return { ...base, kind: isListing ? "search" : "read", reads, ...findInstructions(lines, 0) };
  }

  const afterHeader = header.split("\n").length;
  const start = NUMBERED.test(lines[afterHeader - 1] ?? "") ? afterHeader - 1 : afterHeader;
  let end = start;
  while (NUMBERED.test(lines[end] ?? "")) end++;
  const numbered = lines.slice(start, end);
  const first = Number(NUMBERED.exec(numbered[0] ?? "")?.[1] ?? 1);
  const footer = lines.slice(end).find(Boolean);
  const reachesEnd = footer === undefined || footer.startsWith("(End of file");
  const whole = first === 1 && reachesEnd && !numbered.some((line) => CUT_LINE.test(line.slice(-50)));
  const span = numbered.length > 0 && { span: { first, last: first + numbered.length - 1 } };
  return {
    ...base,
    reads: [{ path, whole, ...span }],
    ...(end > afterHeader && { numberedLines: { start: afterHeader, end } }),
    ...findInstructions(lines, end),
  };
}

/** OpenCode 1 appends a folder's AGENTS.md to the first read below it, and to no later one. */
function findInstructions(lines: readonly string[], from: number): { instructions?: LineRange } {
  const start = lines.indexOf("<system-reminder>", from);
  return start < 0 ? {} : { instructions: { start, end: lines.length } };
}
