/** Words a pointer so that it has one reading, and needs nothing of the lines around it. */
import { stripVTControlCharacters } from "node:util";
import type { Gap, LineRange } from "../../kernel/strategy-api.ts";
import { memoize } from "./memoize.ts";
import type { Run, View } from "./runs.ts";
import { NONE, type Source, textAt } from "./sources.ts";

/** Whatever a reader could take for a line number, or for the sign of a patch. */
const NUMBER = /^\s*(\d+)[:\t→-]/;
const SIGN = /^[-+]/;
/** Something to search for, and nothing that could end the quote or would be altered in a marker. */
const HAS_WORD = /[\p{L}\p{N}]{3}/u;
const UNQUOTABLE = /`|…$|\[dcp/u;
const CONTROL = /(?!\t)[\p{Cc}\p{Cs}\p{Bidi_Control}]/u;
/** Two of them fit in a note. */
const MAX_QUOTE_LENGTH = 110;
/** A long line goes by its opening if no other line shares this much of it. */
const OPENING_LENGTH = 28;
/** It ends before a space or an ASCII sign, so it halves no word and no character. */
const OPENING = new RegExp(`^.{${OPENING_LENGTH},}?(?<! )(?=[ -/:-@].{8})`);

/** The gap for a run, or for as much of it as can be named. */
export function gapFor(own: Source, run: Run): Gap | undefined {
  const { target, shift } = run;
  const { source } = target;
  const { argument } = source;
  const gap = ({ start, end }: LineRange, rest: (here: string) => string): Gap => {
    const here = numbered(own, { start, end }) ?? `${end - start} lines`;
    const place = argument === undefined ? shifted({ start, end }, shift) : { argument };
    return { start, end, note: here + rest(here), sameAs: { call: target.call.id, ...place } };
  };

  const theirs = shifted(run, shift);
  if (hasOwnNumbers(source, theirs)) {
    const there = numbered(source, theirs)!;
    return gap(run, (here) => (here === there ? " shown already" : `, same as ${there}`));
  }
  if (isAllOf(source, theirs)) return gap(run, () => `, same as all of ${argument}`);

  const range = betweenQuotes(run);
  if (!range) return undefined;
  const [first, last] = [range.start, range.end - 1].map((line) => quoteOf(target, line + shift));
  const within = argument === undefined ? "" : ` in ${argument}`;
  return gap(range, () => ` shown already, from \`${first}\` to \`${last}\`${within}`);
}

/** True for every line of an argument that is plain text. A final line break makes no line. */
function isAllOf({ argument, lines, margins }: Source, { start, end }: LineRange): boolean {
  const rest = lines.length - end;
  return (
    argument !== undefined && start === 0 && margins[0] === 0 && rest <= 2 && lines.slice(end).join("") === ""
  );
}

function numbered({ numbers }: Source, { start, end }: LineRange): string | undefined {
  return numbers[start] === NONE ? undefined : `lines ${numbers[start]}-${numbers[end - 1]}`;
}

/** A result that shows several files, or one file twice, has some numbers more than once. */
function hasOwnNumbers(source: Source, { start, end }: LineRange): boolean {
  if (source.numbers[start] === NONE) return false;
  const repeated = repeatedNumbers(source);
  return !source.numbers.subarray(start, end).some((number) => repeated.has(number));
}

const repeatedNumbers = memoize(({ lines, numbers }: Source): ReadonlySet<number> => {
  const seen = new Set<number>();
  const repeated = new Set<number>();
  numbers.forEach((known, line) => {
    const number = known === NONE ? Number(NUMBER.exec(asTrimmed(lines[line]!))?.[1]) : known;
    (seen.has(number) ? repeated : seen).add(number);
  });
  return repeated;
});

/** The longest part of a run that begins and ends with a line that its target has only once. */
function betweenQuotes({ start, end, target, shift }: Run): LineRange | undefined {
  while (start < end && !quoteOf(target, start + shift)) start++;
  while (start < end && !quoteOf(target, end - 1 + shift)) end--;
  return start < end ? { start, end } : undefined;
}

function quoteOf({ source }: View, line: number): string | undefined {
  const text = textAt(source, line).trim();
  if (CONTROL.test(text)) return undefined;
  const whole = squeezed(text);
  const readings = readingsOf(source);
  const opening = OPENING.exec(whole)?.[0];
  if (opening && isQuotable(opening) && readings.get(openingKey(whole)) === 1) return `${opening}…`;
  return isQuotable(whole) && readings.get(whole) === 1 ? whole : undefined;
}

function isQuotable(text: string): boolean {
  return text.length <= MAX_QUOTE_LENGTH && HAS_WORD.test(text) && !UNQUOTABLE.test(text);
}

function openingKey(text: string): string {
  return `${text.slice(0, OPENING_LENGTH)}…`;
}

/** How many lines a quote could mean. Hidden lines count, since they may come back. */
const readingsOf = memoize((source: Source): ReadonlyMap<string, number> => {
  const counts = new Map<string, number>();
  const count = (text: string): void => {
    const reading = squeezed(text);
    for (const key of [reading, openingKey(reading)]) counts.set(key, (counts.get(key) ?? 0) + 1);
  };
  for (const line of source.lines.map(asTrimmed)) {
    count(line);
    // Behind a tool's number, the file's own line may start with a number or a sign too.
    let rest = line;
    for (let margins = 0; margins < 2; margins++) {
      const margin = NUMBER.exec(rest) ?? SIGN.exec(rest);
      if (margin) count((rest = rest.slice(margin[0].length)));
    }
  }
  return counts;
});

/** As the model reads a line that has lost its terminal noise. */
function asTrimmed(line: string): string {
  const plain = stripVTControlCharacters(line);
  return plain.slice(plain.trimEnd().lastIndexOf("\r") + 1);
}

/** As a marker shows it. */
function squeezed(text: string): string {
  return text.trim().replace(/\s{2,}|[^\S ]/g, " ");
}

function shifted({ start, end }: LineRange, by: number): LineRange {
  return { start: start + by, end: end + by };
}
