import type { Gap, LineRange, Place, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { diagnosticsOf } from "./support/diagnostics.ts";
import { bareLinesOf } from "./support/file-text.ts";
import { memoize } from "./support/memoize.ts";
import { mayPoint } from "./support/pointers.ts";
import { outside, type Run, runFinder, SHORTEST_RUN, toSource } from "./support/runs.ts";

interface Options {
  readonly minLines: number;
}

/** A run that the model can read in an earlier call: in its result, or else in `argument`. */
interface Match extends Run {
  readonly target: ToolCall;
  readonly argument?: string;
}

/** Less text than this, white space aside, is not worth the marker and the look back. */
const MIN_CHARACTERS = 240;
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
        default: 10,
        description: "The shortest run of lines that gives way to a pointer.",
      },
    },
    additionalProperties: false,
  },
  propose: ({ calls }, { minLines }) =>
    calls.flatMap((call, index): Shorten[] => {
      if (!call.fresh || call.lines.length < minLines) return [];
      const earlier = calls.slice(0, index);
      const gaps = mayPoint(call, earlier) ? chooseGaps(call, findMatches(call, earlier), minLines) : [];
      return gaps.length > 0 ? [{ action: "shorten", call: call.id, reason: "shown already", gaps }] : [];
    }),
} satisfies Strategy<Options>;

const resultSource = memoize((call: ToolCall) => toSource(bareLinesOf(call).texts));
const writtenSources = memoize(({ facts }: ToolCall) =>
  facts.written.map(({ argument, text }) => ({ argument, source: toSource(text.split("\n")) })),
);

/** Newest target first, since it will stay the longest. */
function findMatches(call: ToolCall, earlier: readonly ToolCall[]): Match[] {
  const runsIn = runFinder(bareLinesOf(call).texts);
  const matches: Match[] = [];
  for (const target of earlier.toReversed()) {
    const { state, hidden, omittedArguments } = target.shown;
    // What another fresh result will show is not settled yet.
    if (state !== "removed" && !target.fresh) {
      for (const run of runsIn(resultSource(target))) {
        const holes = hidden.map((range) => shifted(range, -run.shift));
        matches.push(...outside({ ...run, target }, holes));
      }
    }
    for (const { argument, source } of target.facts.failed ? [] : writtenSources(target)) {
      if (omittedArguments.includes(argument)) continue;
      for (const run of runsIn(source)) matches.push({ ...run, target, argument });
    }
  }
  return matches;
}

/** Longest first, so that a result gets a few large gaps and not many small ones. */
function chooseGaps(call: ToolCall, matches: readonly Match[], minLines: number): Gap[] {
  const isLong = (range: LineRange): boolean => lengthOf(range) >= minLines;
  const taken = call.facts.failed ? [...diagnosticsOf(call)] : [];
  const gaps: Gap[] = [];
  for (const match of matches.filter(isLong).sort((a, b) => lengthOf(b) - lengthOf(a))) {
    for (const part of outside(match, taken).filter(isLong)) {
      const gap = toGap(call, part);
      const characters = call.lines.slice(gap.start, gap.end).join("").replace(/\s/g, "").length;
      if (characters < MIN_CHARACTERS) continue;
      gaps.push(gap);
      taken.push(part);
    }
  }
  return gaps.sort((a, b) => a.start - b.start);
}

function toGap(call: ToolCall, match: Match): Gap {
  const { target, argument, shift } = match;
  const { texts, numbers } = bareLinesOf(call);
  const targetNumbers = argument === undefined ? bareLinesOf(target).numbers : [];
  const there = numberedSpan(targetNumbers, shifted(match, shift));
  // Line numbers say exactly which lines are meant. Without them, the lines around the gap have to.
  const range = there ? { start: match.start, end: match.end } : betweenLandmarks(texts, match);
  const here = numberedSpan(numbers, range);
  const subject = here ?? `${lengthOf(range)} lines`;
  const note = there && there !== here ? `${subject}, same as ${there}` : `${subject} shown already`;
  const sameAs: Place =
    argument === undefined ? { call: target.id, ...shifted(range, shift) } : { call: target.id, argument };
  return { ...range, note, sameAs };
}

function numberedSpan(
  numbers: readonly (number | undefined)[],
  { start, end }: LineRange,
): string | undefined {
  const within = numbers.slice(start, end).filter((number) => number !== undefined);
  return within.length > 0 ? `lines ${within[0]}-${within.at(-1)}` : undefined;
}

function betweenLandmarks(texts: readonly string[], { start, end }: LineRange): LineRange {
  const run = texts.slice(start, end);
  const isLandmark = (text: string): boolean => LANDMARK.test(text);
  const first = start + run.findIndex(isLandmark) + 1;
  return { start: first, end: Math.max(first, start + run.findLastIndex(isLandmark)) };
}

function shifted({ start, end }: LineRange, by: number): LineRange {
  return { start: start + by, end: end + by };
}

function lengthOf({ start, end }: LineRange): number {
  return end - start;
}
