/** Runs of a file's lines: which a result shows, and how two of them join. */
import type { FileRead, ToolCall } from "../../kernel/strategy-api.ts";
import { bareLinesOf } from "../support/file-text.ts";
import { memoize } from "../support/memoize.ts";

/** Lines that follow each other in the file. */
export interface Passage {
  readonly lines: readonly string[];
  /** The number of the first, while that is certain. */
  readonly first: number | undefined;
}

/** A shorter line, such as a brace, says nothing about where it stands. */
const TELLING_LENGTH = 8;
/** Fewer lines in common can be chance. */
const SHARED_LINES = 3;

export function isTelling(line: string): boolean {
  return line.trim().length >= TELLING_LENGTH;
}

/** Empty unless we know which lines of the result are this file's. */
export function passagesIn(call: ToolCall, path: string): Passage[] {
  const { reads, kind, numberedLines, plainLines } = call.facts;
  if (kind !== "read" || call.attachments.length > 0) return [];
  const bare = bareLinesOf(call);
  const texts = bare.texts.map((text) => text.replace(/\r$/, ""));
  if (bare.numbers.some((number) => number !== undefined)) return numberedRuns(texts, bare.numbers);

  const { start, end } = numberedLines ??
    plainLines ?? { start: 0, end: texts.length - Number(texts.at(-1) === "") };
  const lengthOf = ({ span }: FileRead): number => (span ? span.last - span.first + 1 : NaN);
  if (reads.length === 1)
    return reads[0]!.whole || reads[0]!.span ? [{ lines: texts.slice(start, end), first: undefined }] : [];
  // Several ranges can be told apart only if each came out in full, with nothing in between.
  if (reads.reduce((lines, read) => lines + lengthOf(read), 0) !== end - start) return [];
  let at = start;
  return reads.flatMap((read) => {
    const lines = texts.slice(at, (at += lengthOf(read)));
    return read.path === path ? { lines, first: undefined } : [];
  });
}

function numberedRuns(texts: readonly string[], numbers: readonly (number | undefined)[]): Passage[] {
  const runs: { lines: string[]; first: number }[] = [];
  for (const [at, number] of numbers.entries()) {
    if (number === undefined) continue;
    const last = runs.at(-1);
    if (last && last.first + last.lines.length === number) last.lines.push(texts[at]!);
    else runs.push({ lines: [texts[at]!], first: number });
  }
  return runs;
}

/** Each line stays once, and the newer passage wins. `differs` says that the two had one line in two versions. */
export function merge(
  passages: readonly Passage[],
  newer: Passage,
): { passages: Passage[]; differs: boolean } {
  let joined = newer;
  let differs = false;
  const others: Passage[] = [];
  for (const older of passages) {
    // The older one's line `at` is the newer one's `at + shift`.
    const shift = shiftBetween(older, joined);
    if (shift === undefined) {
      others.push(older);
    } else if (older.lines.every((line, at) => (joined.lines[at + shift] ?? line) === line)) {
      const above = older.lines.slice(0, Math.max(0, -shift));
      const below = older.lines.slice(Math.max(0, joined.lines.length - shift));
      const first =
        joined.first === undefined
          ? older.first && older.first - Math.max(0, shift)
          : joined.first - above.length;
      joined = { lines: [...above, ...joined.lines, ...below], first };
    } else {
      const shown = uniquePlaces(joined);
      const shared = [...uniquePlaces(older)].filter(([line]) => shown.has(line));
      const [top, bottom] = [shared[0], shared.at(-1)];
      // What lies beyond the newer passage's ends, measured from the lines that both have.
      const above = older.lines.slice(0, Math.max(0, top ? top[1] - shown.get(top[0])! : -shift));
      const below = older.lines.slice(
        Math.max(0, joined.lines.length + (bottom ? bottom[1] - shown.get(bottom[0])! : -shift)),
      );
      for (const lines of [above, below]) if (lines.some(isTelling)) others.push({ lines, first: undefined });
      differs = true;
    }
  }
  return {
    passages: [...others, joined].sort((a, b) => (a.first ?? Infinity) - (b.first ?? Infinity) || 0),
    differs,
  };
}

/** Undefined if the two neither overlap nor touch. */
function shiftBetween(older: Passage, newer: Passage): number | undefined {
  if (older.first !== undefined && newer.first !== undefined) {
    const shift = older.first - newer.first;
    return shift <= newer.lines.length && -shift <= older.lines.length ? shift : undefined;
  }
  const [theirs, ours] = [uniquePlaces(newer), uniquePlaces(older)];
  let shared: number | undefined;
  let count = 0;
  for (const [line, at] of ours) {
    if (!theirs.has(line)) continue;
    const shift = theirs.get(line)! - at;
    count = shift === shared ? count + 1 : 1;
    shared = shift;
    if (count >= Math.min(SHARED_LINES, ours.size, theirs.size)) return shared;
  }
  return undefined;
}

/** The telling lines that occur once, in order, each with its index. */
const uniquePlaces = memoize(({ lines }: Passage): Map<string, number> => {
  const places = Map.groupBy(lines.keys(), (at) => lines[at]!);
  return new Map(
    [...places].flatMap(([line, [at, twin]]) =>
      isTelling(line) && twin === undefined ? [[line, at!] as const] : [],
    ),
  );
});
