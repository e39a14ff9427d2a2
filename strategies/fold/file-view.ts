/** What the calls have shown of one file, with the later edits applied. */
import type { Replacement, ToolCall } from "../../kernel/strategy-api.ts";
import { bareLinesOf } from "../support/file-text.ts";
import { memoize } from "../support/memoize.ts";

/** Lines that follow each other in the file. */
export interface Passage {
  readonly lines: readonly string[];
  /** The number of the first, while that is certain. */
  readonly first: number | undefined;
  /** The handle of the latest call that read or changed it. */
  readonly touchedBy: number;
}

export interface FileView {
  readonly passages: readonly Passage[];
  readonly isWhole: boolean;
  /** A call that has changed the file in a way that we could not follow. */
  readonly outdatedBy: number | undefined;
}

const UNKNOWN: FileView = { passages: [], isWhole: false, outdatedBy: undefined };
/** A shorter line, such as a brace, says nothing about where it stands. */
const TELLING_LENGTH = 8;

const viewsAfter = memoize<ToolCall, Map<string, { before: FileView; after: FileView }>>(() => new Map());

/** `calls` are those that read or change the file, oldest first. Each is worked in once. */
export function viewOf(path: string, calls: readonly ToolCall[]): FileView {
  return calls.reduce((before, call) => {
    const known = viewsAfter(call);
    if (known.get(path)?.before !== before) known.set(path, { before, after: withCall(before, path, call) });
    return known.get(path)!.after;
  }, UNKNOWN);
}

function withCall(view: FileView, path: string, call: ToolCall): FileView {
  const { kind, failed, changes, written, replacements = [] } = call.facts;
  const { handle } = call;
  if (!changes.includes(path)) return failed ? view : withRead(view, call);
  if (failed && kind !== "command") return view;
  const content = kind === "write" && written.find((each) => each.path === path);
  if (content) return whole(content.text, handle);
  const own = replacements.filter((each) => each.path === path);
  if (own.length === 0) return { ...view, outdatedBy: handle };
  return own.reduce((edited, replacement) => withReplacement(edited, replacement, handle), view);
}

function whole(text: string, touchedBy: number): FileView {
  return {
    passages: [{ lines: text.replace(/\n$/, "").split("\n"), first: 1, touchedBy }],
    isWhole: true,
    outdatedBy: undefined,
  };
}

function withRead(view: FileView, call: ToolCall): FileView {
  const read = passagesIn(call);
  if (read.length === 0) return view;
  if (call.facts.reads.length === 1 && call.facts.reads[0]!.whole)
    return { passages: read, isWhole: true, outdatedBy: undefined };
  // Old text must not stand beside new text as if it were as true.
  const start = view.outdatedBy === undefined ? view : UNKNOWN;
  const passages = read.reduce((all, passage) => merge(all, passage), start.passages);
  return { passages, isWhole: start.isWhole && passages.length === 1, outdatedBy: undefined };
}

/** Empty unless the result is the text of one file, and we know which of its lines are. */
const passagesIn = memoize((call: ToolCall): Passage[] => {
  const { reads, kind, numberedLines, plainLines } = call.facts;
  if (kind !== "read" || new Set(reads.map(({ path }) => path)).size !== 1 || call.attachments.length > 0)
    return [];
  const { texts, numbers } = bareLinesOf(call);
  const { start, end } = numberedLines ?? plainLines ?? { start: 0, end: texts.length };
  const passages: { lines: string[]; first: number | undefined; touchedBy: number }[] = [];
  const isNumbered = numbers.some((number) => number !== undefined);
  for (let at = start; at < end; at++) {
    const number = numbers[at];
    if (isNumbered && number === undefined) continue;
    const last = passages.at(-1);
    if (last && (!isNumbered || last.first! + last.lines.length === number))
      last.lines.push(withoutReturn(texts[at]!));
    else passages.push({ lines: [withoutReturn(texts[at]!)], first: number, touchedBy: call.handle });
  }
  return isNumbered || (reads.length === 1 && (reads[0]!.whole || reads[0]!.span)) ? passages : [];
});

/** The newer passage wins. Where the two disagree about a line, someone else has changed the file. */
function merge(passages: readonly Passage[], newer: Passage): Passage[] {
  let joined = newer;
  const others: Passage[] = [];
  for (const older of passages) {
    const shift = shiftBetween(older, joined);
    if (shift === undefined) {
      others.push(older);
      continue;
    }
    // The older one's line `at` is the newer one's `at + shift`.
    const agrees = older.lines.every((line, at) => (joined.lines[at + shift] ?? line) === line);
    if (!agrees) continue;
    const above = older.lines.slice(0, Math.max(0, -shift));
    const below = older.lines.slice(Math.max(0, joined.lines.length - shift));
    const first =
      joined.first === undefined
        ? older.first && older.first - Math.max(0, shift)
        : joined.first - above.length;
    joined = { lines: [...above, ...joined.lines, ...below], first, touchedBy: newer.touchedBy };
  }
  return [...others, joined].sort((a, b) => (a.first ?? Infinity) - (b.first ?? Infinity) || 0);
}

/** Undefined if the two neither overlap nor touch. */
function shiftBetween(older: Passage, newer: Passage): number | undefined {
  if (older.first !== undefined && newer.first !== undefined) {
    const shift = older.first - newer.first;
    return shift <= newer.lines.length && -shift <= older.lines.length ? shift : undefined;
  }
  const places = uniquePlaces(newer);
  let shared: number | undefined;
  let count = 0;
  for (const [line, at] of uniquePlaces(older)) {
    if (!places.has(line)) continue;
    const shift = places.get(line)! - at;
    count = shift === shared ? count + 1 : 1;
    shared = shift;
    // One line in common can be chance.
    if (count >= Math.min(3, uniquePlaces(older).size)) return shared;
  }
  return undefined;
}

const uniquePlaces = memoize(({ lines }: Passage): Map<string, number> => {
  const places = Map.groupBy(lines.keys(), (at) => lines[at]!);
  return new Map(
    [...places].flatMap(([line, [at, twin]]) =>
      isTelling(line) && twin === undefined ? [[line, at!] as const] : [],
    ),
  );
});

function withReplacement(view: FileView, replacement: Replacement, touchedBy: number): FileView {
  const [before, after] = [replacement.before, replacement.after].map((text) =>
    text.replaceAll("\r\n", "\n"),
  ) as [string, string];
  if (before === "") return whole(after, touchedBy);
  const counts = view.passages.map(({ lines }) => `${lines.join("\n")}\n`.split(before).length - 1);
  const found = counts.reduce((total, count) => total + count, 0);
  if (found > 1 && !replacement.everywhere) return { ...view, outdatedBy: touchedBy };
  const growth = after.split("\n").length - before.split("\n").length;
  if (found === 0) return withUnseenReplacement(view, before, after, growth, touchedBy);

  // Where all is replaced, it may also be in lines that we do not have.
  const isCertain = growth === 0 || view.isWhole || !replacement.everywhere;
  const edited = view.passages[counts.findIndex((count) => count > 0)]!;
  const passages = view.passages.map((passage, at): Passage => {
    const isBelow = passage.first !== undefined && edited.first !== undefined && passage.first > edited.first;
    const knowsOrder = growth === 0 || passage === edited || edited.first !== undefined;
    const first =
      isCertain && knowsOrder && passage.first !== undefined
        ? passage.first + (isBelow ? growth : 0)
        : undefined;
    if (counts[at] === 0) return { ...passage, first };
    const text = `${passage.lines.join("\n")}\n`.split(before).join(after);
    return { lines: text.replace(/\n$/, "").split("\n"), first, touchedBy };
  });
  return { ...view, passages };
}

/** The edit was in lines that we do not have, or only partly. Those that it may have reached go. */
function withUnseenReplacement(
  view: FileView,
  before: string,
  after: string,
  growth: number,
  touchedBy: number,
): FileView {
  const replaced = before
    .split("\n")
    .map((line) => line.trim())
    .filter(isTelling);
  const reach = before.split("\n").length;
  const isReached = (line: string): boolean => replaced.some((text) => line.includes(text));
  if (view.isWhole && !view.passages[0]!.lines.some(isReached)) return { ...view, outdatedBy: touchedBy };

  const passages = view.passages.flatMap(({ lines, first, touchedBy }) => {
    const hits = [...lines.keys()].filter((at) => isReached(lines[at]!));
    const parts =
      hits.length === 0
        ? [[0, lines.length]]
        : [
            [0, Math.max(0, hits[0]! - reach)],
            [hits.at(-1)! + reach + 1, lines.length],
          ];
    return parts.flatMap(([start, end]) =>
      start! < end!
        ? {
            lines: lines.slice(start, end),
            first: growth === 0 && first !== undefined ? first + start! : undefined,
            touchedBy,
          }
        : [],
    );
  });
  const written = after.trim() === "" ? [] : [{ lines: after.split("\n"), first: undefined, touchedBy }];
  return { passages: [...passages, ...written], isWhole: false, outdatedBy: view.outdatedBy };
}

function isTelling(line: string): boolean {
  return line.trim().length >= TELLING_LENGTH;
}

function withoutReturn(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}
