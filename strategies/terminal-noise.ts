import { stripVTControlCharacters } from "node:util";
import type { Gap, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";

interface Options {
  readonly minRepeats: number;
}

/** A percentage, a count such as 3/40, or a spinner. */
const PROGRESS = /\d ?%|\d\/\d|[\u2800-\u28ff]/;
/** Less than this is no longer than the marker. */
const MIN_REPEATED_CHARACTERS = 80;
const DIFF_HUNK = /^@@ -\d/m;

export default {
  apiVersion: 1,
  name: "terminalNoise",
  description: "Takes escape codes, redrawn progress lines and runs of one line out of command output.",
  optionsSchema: {
    type: "object",
    properties: {
      minRepeats: {
        type: "integer",
        minimum: 2,
        default: 8,
        description: "How often a line must repeat before a count replaces the repeats.",
      },
    },
    additionalProperties: false,
  },
  propose: ({ calls }, { minRepeats }) =>
    calls.filter((call) => call.fresh && isTerminalOutput(call)).flatMap((call) => quieten(call, minRepeats)),
} satisfies Strategy<Options>;

/** In a file's text every byte counts, whether it was printed, searched or diffed. */
function isTerminalOutput({ facts, text }: ToolCall): boolean {
  return facts.kind === "command" && facts.reads.length === 0 && !DIFF_HUNK.test(text);
}

function quieten({ id, lines }: ToolCall, minRepeats: number): Shorten[] {
  const clean = lines.map((line) => withoutRedraws(stripVTControlCharacters(line)));
  const gaps = repeatsIn(clean, minRepeats);
  const trims = clean.flatMap((text, line) => (text === lines[line] ? [] : [{ line, text }]));
  if (gaps.length === 0 && trims.length === 0) return [];
  return [{ action: "shorten", call: id, reason: "terminal noise", gaps, trims }];
}

/** Drops the frames that only counted up to the next one. A message stays, even if it was overdrawn. */
function withoutRedraws(line: string): string {
  const frames = line.split("\r");
  const last = frames.findLastIndex((frame) => frame.trim() !== "");
  if (last <= 0) return line;
  const firstKept = frames.findIndex(
    (frame, index) => index === last || !isRedrawn(frame, frames[index + 1]),
  );
  return frames.slice(firstKept).join("\r");
}

function isRedrawn(frame: string, next = ""): boolean {
  if (frame.trim() === "" || frame === next) return true;
  return PROGRESS.test(frame) && wordsOf(next).startsWith(wordsOf(frame));
}

/** Short words are left out, because units such as kB and MiB change between frames. */
function wordsOf(frame: string): string {
  return frame.match(/\p{L}{4,}/gu)?.join(" ") ?? "";
}

function repeatsIn(lines: readonly string[], minRepeats: number): Gap[] {
  const gaps: Gap[] = [];
  let first = 0;
  for (let end = 1; end <= lines.length; end++) {
    if (lines[end] === lines[first]) continue;
    const repeats = end - first - 1;
    if (repeats >= minRepeats && repeats * (lines[first]?.trim().length ?? 0) >= MIN_REPEATED_CHARACTERS) {
      gaps.push({ start: first + 1, end, note: `the line above, ${repeats} more times` });
    }
    first = end;
  }
  return gaps;
}
