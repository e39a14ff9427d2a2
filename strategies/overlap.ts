import type { Gap, LineRange, Place, Strategy, ToolCall, WrittenText } from "../kernel/strategy-api.ts";
import { diagnosticsOf } from "./support/diagnostics.ts";
import { bareLinesOf, type BareLines } from "./support/file-text.ts";
import { memoize } from "./support/memoize.ts";
import { mayPoint } from "./support/pointers.ts";
import { outside, type Run, runFinder, SHORTEST_RUN, toSource } from "./support/runs.ts";

interface Options {
  readonly minLines: number;
}

/** A run that the model can read in an earlier call: in its result, or else in what it has `written`. */
interface Match extends Run {
  readonly target: ToolCall;
  readonly written?: WrittenText;
}

/** Less text than this, white space aside, is not worth the marker and the look back. */
const MIN_CHARACTERS = 200;
/** A line with a word in it, by which a reader can find the same place in the earlier text. */
const LANDMARK = /[\p{L}\p{N}]{3}/u;

export default {
  apiVersion: 1,
  name: "overlap",
  description: "Shows what is new in a result, and points to long runs of lines that are shown already.",
  follows: "deduplication",
  optionsSchema: {
    type: "object",
    properties: {
      minLines: {
        type: "integer",
        minimum: SHORTEST_RUN,
        default: 8,
        description: "The shortest run of lines that gives way to a pointer.",
      },
    },
    additionalProperties: false,
  },
  propose({ calls }, { minLines }) {
    const gapsOf = new Map<ToolCall, Gap[]>();
    const hiddenIn = (call: ToolCall): readonly LineRange[] => gapsOf.get(call) ?? call.shown.hidden;
    for (const [index, call] of calls.entries()) {
      if (!call.fresh || call.lines.length < minLines) continue;
      const earlier = calls.slice(0, index);
      if (!mayPoint(call, earlier)) continue;
      const gaps = chooseGaps(call, findMatches(call, earlier, hiddenIn), minLines);
      if (gaps.length > 0) gapsOf.set(call, gaps);
    }
    return [...gapsOf].map(([{ id }, gaps]) => ({
      action: "shorten",
      call: id,
      reason: "shown already",
      gaps,
    }));
  },
} satisfies Strategy<Options>;

const resultSource = memoize((call: ToolCall) => toSource(bareLinesOf(call).texts));
const writtenSources = memoize(({ facts }: ToolCall) =>
  facts.written.map((written) => ({ written, source: toSource(written.text.split("\n")) })),
);

/** Newest target first, since it will stay the longest. */
function findMatches(
  call: ToolCall,
  earlier: readonly ToolCall[],
  hiddenIn: (call: ToolCall) => readonly LineRange[],
): Match[] {
  const runsIn = runFinder(resultSource(call));
  const matches: Match[] = [];
  for (const target of earlier.toReversed()) {
    const { state, omittedArguments } = target.shown;
    if (state !== "removed") {
      for (const run of runsIn(resultSource(target))) {
        const holes = hiddenIn(target).map((range) => shifted(range, -run.shift));
        matches.push(...outside({ ...run, target }, holes));
      }
    }
    if (target.facts.failed || target.facts.written.length === 0) continue;
    for (const { written, source } of writtenSources(target)) {
      if (omittedArguments.includes(written.argument)) continue;
      for (const run of runsIn(source)) matches.push({ ...run, target, written });
    }
  }
  return matches;
}

/** Longest first, so that a result gets a few large gaps and not many small ones. */
function chooseGaps(call: ToolCall, matches: readonly Match[], minLines: number): Gap[] {
  const isLong = (range: LineRange): boolean => lengthOf(range) >= minLines;
  const taken = call.facts.failed ? [...diagnosticsOf(call)] : [];
  const gaps: Gap[] = [];
  const linesOf = memoize(bareLinesOf);
  for (const match of matches.filter(isLong).sort((a, b) => lengthOf(b) - lengthOf(a))) {
    for (const part of outside(match, taken).filter(isLong)) {
      const { target, written } = part;
      const theirs = written ? { texts: written.text.split("\n"), numbers: [] } : linesOf(target);
      if (!holds(part, linesOf(call), theirs)) continue;
      const gap = toGap(part, linesOf(call), theirs);
      const characters = call.lines.slice(gap.start, gap.end).join("").replace(/\s/g, "").length;
      if (characters < MIN_CHARACTERS) continue;
      gaps.push(gap);
      taken.push(part);
    }
  }
  return gaps.sort((a, b) => a.start - b.start);
}

function holds({ start, end, shift }: Run, own: BareLines, theirs: BareLines): boolean {
  return own.texts.slice(start, end).every((text, line) => text === theirs.texts[start + line + shift]);
}

function toGap(match: Match, { texts, numbers }: BareLines, theirs: BareLines): Gap {
  const { target, written, shift } = match;
  const there = numberedSpan(theirs.numbers, shifted(match, shift));
  // Line numbers say exactly which lines are meant. Without them, the line above the gap has to.
  const range = there ? { start: match.start, end: match.end } : afterLandmark(texts, match);
  const here = numberedSpan(numbers, range);
  const subject = here ?? `${lengthOf(range)} lines`;
  const note = there && there !== here ? `${subject}, same as ${there}` : `${subject} shown already`;
  const sameAs: Place = written
    ? { call: target.id, argument: written.argument }
    : { call: target.id, ...shifted(range, shift) };
  return { ...range, note, sameAs };
}

function numberedSpan(
  numbers: readonly (number | undefined)[],
  { start, end }: LineRange,
): string | undefined {
  const within = numbers.slice(start, end).filter((number) => number !== undefined);
  return within.length > 0 ? `lines ${within[0]}-${within.at(-1)}` : undefined;
}

function afterLandmark(texts: readonly string[], { start, end }: LineRange): LineRange {
  return { start: start + texts.slice(start, end).findIndex((text) => LANDMARK.test(text)) + 1, end };
}

function shifted({ start, end }: LineRange, by: number): LineRange {
  return { start: start + by, end: end + by };
}

function lengthOf({ start, end }: LineRange): number {
  return end - start;
}
