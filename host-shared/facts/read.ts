/** The result of a read tool, or the text for an attached file, in the format of each agent. */
import type { Call, Facts, LineRange } from "../../kernel/index.ts";
import { findReminders, isSmall, outside } from "./instructions.ts";
import { argumentName } from "./tool-names.ts";

/** Where things are in a result. */
interface Layout {
  /** The lines that show the file. Absent for a folder. */
  readonly text?: FileText;
  readonly instructions: LineRange | undefined;
}

interface FileText extends LineRange {
  readonly isNumbered: boolean;
  /** The number of the first line, where it is known. */
  readonly first: number | undefined;
  /** True when no line is cut, and the last is the file's last. */
  readonly isRest: boolean;
}

type Lines = readonly string[];

/** In sessions from early releases of OpenCode 1, the first line follows the tag without a break. */
const OPENCODE_NUMBER = /^(?:<content>)?(\d+):(?: |$)/;
const OPENCODE_CUT_LINE = /\.\.\. \(line truncated to \d+ chars\)$/;
const OPENCODE_2_HEADER =
  /^Read (file|directory) (.*), (?:(?:lines|entries) (\d+)-(\d+)|0 (?:lines|entries))$/;
const OPENCODE_2_NOTICE = /^\[(?:Output truncated\. Continue|showing lines \d)/;
const CLAUDE_NUMBER = /^ *(\d+)[\t→]/;
const CLAUDE_LIMITS = { lines: 2000, lineLength: 2000 };
const PI_NOTICE =
  /^\[(?:Showing lines \d+-\d+ of .*|\d+ more lines in file)\. Use offset=(\d+) to continue\.\]$/;
const PI_WITHOUT_TEXT = /^(?:\[Line \d+ is \S+, exceeds |Read image file )/;
const MEDIA_NOTE = /^(?:Image|PDF) read successfully$/;

export function describeRead(call: Call, path: string, numbersLines = false): Partial<Facts> {
  const named = { kind: "read", paths: [path] } as const;
  if (call.status === "error") return named;
  const lines = call.result.split("\n");
  if (call.attachments.length > 0) {
    const note = lines.findIndex((line) => MEDIA_NOTE.test(line));
    const instructions = note < 0 ? undefined : outside(lines, { start: note, end: note + 1 });
    return { ...named, reads: [{ path, whole: true }], ...(instructions && { instructions }) };
  }

  const layout = layoutOf(call, lines, path, numbersLines);
  const instructions = layout ? layout.instructions : findReminders(call.result);
  const facts = { ...named, ...(instructions && { instructions }) };
  if (!layout?.text) return layout ? { ...facts, kind: "search" } : facts;

  const { start, end, first, isNumbered, isRest } = layout.text;
  const whole = first === 1 && isRest;
  if (first === undefined || end === start) return { ...facts, reads: [{ path, whole }] };
  const reads = [{ path, whole, span: { first, last: first + end - start - 1 } }];
  if (!isNumbered) return { ...facts, reads, plainLines: { start, end } };
  const firstPure = lines[start]?.startsWith("<content>") ? start + 1 : start;
  return { ...facts, reads, ...(end > firstPure && { numberedLines: { start: firstPure, end } }) };
}

/** Undefined for a format that we do not know. */
function layoutOf(call: Call, lines: Lines, path: string, numbersLines: boolean): Layout | undefined {
  if (call.tool === "Read") return claudeCodeRead(call, lines);
  if (call.tool === "attachment") {
    return call.result.startsWith("<path>") ? openCode1Read(lines) : openCode2Attachment(call, lines, path);
  }
  if (numbersLines || argumentName(call.input, "file") !== "path") {
    return openCode1Read(lines) ?? openCode2Read(lines);
  }
  // pi's tool has the name and the arguments of OpenCode 2's, and the file may quote OpenCode's format.
  const layout = openCode2Read(lines, path.slice(path.lastIndexOf("/") + 1));
  return layout && isSmall(lines, layout.instructions) ? layout : piRead(call, lines, path);
}

function openCode1Read(lines: Lines): Layout | undefined {
  const typeLine = lines.findIndex((line) => /^<type>(?:file|directory)<\/type>$/.test(line));
  const [tag, name] = /^<(content|entries)>/.exec(lines[typeLine + 1] ?? "") ?? [];
  if (typeLine < 1 || !tag) return undefined;

  const start = lines[typeLine + 1] === tag ? typeLine + 2 : typeLine + 1;
  const numbered = openCodeLines(lines, start);
  const closing = lines.findIndex((line, index) => index >= numbered.end && line.startsWith(`</${name}>`));
  const own = {
    start: /^<path>.*<\/path>$/.test(lines[typeLine - 1] ?? "") ? typeLine - 1 : typeLine,
    end: lines[closing] === `</${name}>` ? closing + 1 : closing,
  };
  const instructions = closing < 0 ? findReminders(lines.join("\n")) : outside(lines, own);
  if (name === "entries") return { instructions };

  const footer = lines.slice(numbered.end).find(Boolean) ?? "";
  const isEmpty = footer.startsWith("(End of file - total 0 ");
  const isRest = numbered.isRest && footer.startsWith("(End of file");
  return { text: { ...numbered, isRest, ...(isEmpty && { first: 1 }) }, instructions };
}

function openCode2Read(lines: Lines, fileName = ""): Layout | undefined {
  const start = lines.findIndex((line) => OPENCODE_2_HEADER.test(line)) + 1;
  const [, type, name, first = 1, last = 0] = OPENCODE_2_HEADER.exec(lines[start - 1] ?? "") ?? [];
  if (name === undefined || (type === "file" && !name.endsWith(fileName))) return undefined;

  const announcedEnd = start + Number(last) - Number(first) + 1;
  const numbered = type === "file" ? openCodeLines(lines, start, announcedEnd) : undefined;
  let end = numbered?.end ?? announcedEnd;
  if (lines[end] === "" && OPENCODE_2_NOTICE.test(lines[end + 1] ?? "")) end++;
  const isCut = OPENCODE_2_NOTICE.test(lines[end] ?? "");
  // Another plugin has rewritten the lines.
  if (end < announcedEnd && !isCut) return undefined;

  const instructions = outside(lines, { start: start - 1, end: isCut ? end + 1 : end });
  if (!numbered) return { instructions };
  return { text: { ...numbered, first: Number(first), isRest: numbered.isRest && !isCut }, instructions };
}

function openCodeLines(lines: Lines, start: number, limit = lines.length): FileText {
  const numbered = numberedFrom(lines, start, limit, OPENCODE_NUMBER);
  const isCut = lines
    .slice(start, numbered.end)
    .some((line) => line.endsWith(" chars)") && OPENCODE_CUT_LINE.test(line.slice(-50)));
  return { ...numbered, isRest: !isCut };
}

/** Its text starts after an empty line. Only the name tells whether the user chose a range of lines. */
function openCode2Attachment({ input }: Call, lines: Lines, path: string): Layout | undefined {
  const header = lines.findIndex(Boolean);
  const [, type, name = ""] = /^Attached (file|directory): (.*)/.exec(lines[header] ?? "") ?? [];
  if (type === "directory") return { instructions: undefined };
  const start = lines.indexOf("", header) + 1;
  if (!type || start === 0) return undefined;
  const isAll =
    input.offset === undefined && path.endsWith(name.replaceAll("\\", "/").replace(/^file:\/\//, ""));
  const end = Math.max(start, withoutFinalBreak(lines, lines.length));
  const text = { start, end, isNumbered: false, first: isAll ? 1 : undefined, isRest: isAll };
  return { text, instructions: undefined };
}

/** It does not say where the file ends, so a read that fills its limit may be a part. */
function claudeCodeRead({ input }: Call, lines: Lines): Layout | undefined {
  const start = lines.findIndex((line) => CLAUDE_NUMBER.test(line));
  if (start < 0) return undefined;
  const numbered = numberedFrom(lines, start, lines.length, CLAUDE_NUMBER);
  const shown = lines.slice(start, numbered.end);
  const notes = [...lines.slice(0, start), ...lines.slice(numbered.end)].join("\n");
  const isRest =
    shown.length < (Number(input.limit) || CLAUDE_LIMITS.lines) &&
    shown.every((line) => line.length < CLAUDE_LIMITS.lineLength) &&
    !/truncated|partial|<persisted-output>/i.test(notes);
  const instructions = notes.includes("<persisted-output>") ? undefined : outside(lines, numbered);
  return { text: { ...numbered, isRest }, instructions };
}

function piRead(call: Call, lines: Lines, path: string): Layout | undefined {
  if (PI_WITHOUT_TEXT.test(call.result)) return undefined;
  const layout = piText(call, lines);
  // pi has no tool for skills. The model loads one by reading it.
  return path.endsWith("/SKILL.md") ? { ...layout, instructions: { start: 0, end: lines.length } } : layout;
}

/** The bare text, then an empty line and a notice if the file goes on. */
function piText({ input, result }: Call, lines: Lines): Layout {
  const first = Math.max(1, Math.trunc(Number(input.offset)) || 1);
  const notice = lines.findLastIndex((line, index) => lines[index - 1] === "" && PI_NOTICE.test(line));
  const reminders = findReminders(result);
  const text = { start: 0, isNumbered: false, first, isRest: notice < 0 };
  if (notice < 0) {
    const end = withoutFinalBreak(lines, reminders?.start ?? lines.length);
    // A reminder may just as well be a part of the file.
    return {
      text: { ...text, end, ...(reminders?.start === 0 && { first: undefined }) },
      instructions: reminders,
    };
  }

  const end = notice - 1;
  const addsUp = Number(PI_NOTICE.exec(lines[notice] ?? "")?.[1]) === first + end;
  const added = outside(lines, { start: 0, end: notice + 1 });
  return {
    text: { ...text, end, ...(!addsUp && { first: undefined }) },
    instructions: addsUp && isSmall(lines, added) ? added : reminders,
  };
}

/** The lines from `start` on whose numbers follow each other. */
function numberedFrom(lines: Lines, start: number, limit: number, prefix: RegExp): Omit<FileText, "isRest"> {
  const numberAt = (index: number): number => Number(prefix.exec(lines[index] ?? "")?.[1]);
  const first = numberAt(start);
  let end = start;
  while (end < limit && numberAt(end) === first + end - start) end++;
  return { start, end, isNumbered: true, first: end > start ? first : undefined };
}

function withoutFinalBreak(lines: Lines, end: number): number {
  return lines[end - 1] === "" ? end - 1 : end;
}
