import type { Gap, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { withoutDecoration } from "./support/colours.ts";
import { quotesMarker } from "./support/pointers.ts";
import { isToolLog } from "./support/tool-logs.ts";

interface Options {
  readonly minRepeats: number;
}

const PERCENT = /(?<!\d)(\d+(?:\.\d+)?) ?%/;
const SPINNER = /[\u2800-\u28ff]/g;
/** What moves with the percentage: a count such as (3/40), a size, a speed, a time and a bar. */
const MEASURE =
  /(?<![\w.])[\d.]+(?: ?%|\/[\d.]+| ?(?:[kKMG]i?B|bytes|it)(?:\/s)?\b|(?::\d\d)+)|[=#>\u2500-\u259f-]+/g;
/** Less than this is no longer than the marker. */
const MIN_REPEATED_CHARACTERS = 80;

export default {
  apiVersion: 1,
  name: "terminalNoise",
  description:
    "Takes mere decoration, finished progress bars and runs of one line out of build and test logs.",
  runsAt: ["firstSend"],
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
    calls
      .filter((call) => call.fresh && isToolLog(call) && !quotesMarker(call))
      .flatMap((call) => quieten(call, minRepeats)),
} satisfies Strategy<Options>;

function quieten({ id, lines }: ToolCall, minRepeats: number): Shorten[] {
  const gaps = repeatsIn(lines, minRepeats);
  const trims = withoutDecoration(lines)
    .map((plain, line) => ({ line, text: plain.includes("\x1b") ? plain : withoutRedraws(plain) }))
    .filter(({ line, text }) => text !== lines[line]);
  if (gaps.length === 0 && trims.length === 0) return [];
  return [{ action: "shorten", call: id, reason: "terminal noise", gaps, trims }];
}

/** Drops the frames with which a line begins, if they only led up to a later one. All else stays. */
function withoutRedraws(line: string): string {
  if (!line.includes("\r")) return line;
  const frames = line.split("\r");
  const first = frames.findIndex((frame) => frame.trim() !== "");
  if (first < 0) return line;
  const kept = Math.max(endOfProgress(frames, first), endOfSpinning(frames, first));
  return kept > first ? frames.slice(kept).join("\r") : line;
}

/** The frame that reaches 100%, if those before it have the same words and never fall back. */
function endOfProgress(frames: readonly string[], first: number): number {
  const wordsOf = (frame: string): string => frame.replace(MEASURE, "").replace(/[\s\p{P}|]/gu, "");
  const words = wordsOf(frames[first]!);
  let reached = 0;
  for (let at = first; at < frames.length; at++) {
    const percent = Number(PERCENT.exec(frames[at]!)?.[1]);
    if (percent === 100 && wordsOf(frames[at]!).startsWith(words)) return at;
    if (!(percent >= reached) || wordsOf(frames[at]!) !== words) break;
    reached = percent;
  }
  return first;
}

/** The last of the frames that differ only in their spinner. */
function endOfSpinning(frames: readonly string[], first: number): number {
  const still = (frame = ""): string => frame.replace(SPINNER, "\u2800");
  let at = first;
  while (frames[at + 1] !== frames[at] && still(frames[at + 1]) === still(frames[at])) at++;
  return at;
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
