/** Follows the markers in a request as a model must: by their words alone, and only where they have one reading. */

export interface SentCall {
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  readonly result: string;
}

export interface Line {
  readonly text: string;
  /** For a line whose number comes from a marker, which does not say how the tool spaced it. */
  readonly number?: number;
  /** The request holds a marker in its place. */
  readonly isHidden?: boolean;
}

const TRAILER = /(?:^|\n)(?:\[dcp If you are done .*\n)?\[dcp #(\d+)(.*)\]$/;
const POINTER = /^\[dcp (.*): see (?:#(\d+)|the last (\S+) ?(.*) above)\]$/s;
const REPEAT = /^\[dcp the line above, (\d+) more times\]$/;
const SUBJECT = /^(?:lines (\d+)-(\d+)|(\d+) lines)(.*)/s;
const NUMBER = /^ *(\d+)(?:: ?|[\t→])/;
const PATCHED_FILE = /^\*\*\* (?:\w+ File|Move to): (.*)/gm;

/** Each result's lines, or nothing for one that was removed. `steps` holds the calls of each model step. */
export function decode(steps: readonly (readonly SentCall[])[], directory: string): (Line[] | undefined)[] {
  const above: SentCall[] = [];
  const byHandle = new Map<string, SentCall>();
  const linesOf = new Map<SentCall, Line[]>();

  function rebuild(call: SentCall, body: string): Line[] {
    const lines: Line[] = [];
    for (const text of body.split("\n")) {
      const [, times] = REPEAT.exec(text) ?? [];
      const [, note, handle, tool, subject] = POINTER.exec(text) ?? [];
      if (times) {
        ensure(lines.at(-1) && !lines.at(-1)!.isHidden, "a marker stands above", text);
        lines.push(...Array<Line>(Number(times)).fill({ ...lines.at(-1)!, isHidden: true }));
      } else if (note) {
        const target = handle
          ? byHandle.get(handle)
          : above.findLast((other) => other !== call && fits(other, tool!, subject!, directory));
        ensure(target && linesOf.has(target), "no earlier result has that name", text);
        lines.push(
          ...follow(note, target, linesOf.get(target)!).map((line) => ({ ...line, isHidden: true })),
        );
      } else lines.push({ text });
    }
    return lines;
  }

  return steps.flatMap((calls) => {
    // All calls of a step stand above all of its results.
    above.push(...calls);
    return calls.map((call) => {
      const [trailer = "", handle, changes = ""] = TRAILER.exec(call.result) ?? [];
      const body = call.result.slice(0, call.result.length - trailer.length);
      const lines = changes.includes("shortened")
        ? rebuild(call, body)
        : body.split("\n").map((text) => ({ text }));
      linesOf.set(call, lines);
      if (handle) byHandle.set(handle, call);
      return /removed \(/.test(changes) ? undefined : lines;
    });
  });
}

/** The lines as text, with each number spaced as in `original`. */
export function textOf(lines: readonly Line[], original: string): string {
  const margins = original.split("\n").map((line) => NUMBER.exec(line)?.[0] ?? "");
  return lines
    .map(({ text, number }, at) =>
      number === undefined ? text : (margins[at] ?? "").replace(/\d+/, String(number)) + text,
    )
    .join("\n");
}

function follow(note: string, target: SentCall, shown: readonly Line[]): readonly Line[] {
  if (/^(?:same result as before|failed again with the same output)$/.test(note)) return visible(shown, note);
  const [, first, last, length, place] = SUBJECT.exec(note) ?? [];
  ensure(place, "unknown wording", note);
  const count = length ? Number(length) : Number(last) - Number(first) + 1;
  const texts = textsAt(place === " shown already" ? `, same as lines ${first}-${last}` : place, count);
  ensure(texts.length === count, `it names ${texts.length} lines`, note);
  return texts.map((text, at) => (length ? { text } : { text, number: Number(first) + at }));

  function textsAt(words: string, count: number): string[] {
    const [, from, to] = /^, same as lines (\d+)-(\d+)$/.exec(words) ?? [];
    if (from) {
      const byNumber = Map.groupBy(shown, (line) => line.number ?? Number(NUMBER.exec(line.text)?.[1]));
      const lines = Array.from({ length: Number(to) - Number(from) + 1 }, (_, at) =>
        only(byNumber.get(Number(from) + at) ?? [], note),
      );
      return visible(lines, note).map(({ text }) => text.replace(NUMBER, ""));
    }

    const [, whole] = /^, same as all of (\w+)$/.exec(words) ?? [];
    if (whole) {
      const texts = only(stringsIn(target.input[whole]), note).split("\n");
      return texts.length > count && texts.at(-1) === "" ? texts.slice(0, -1) : texts;
    }

    const [, start, end, argument] =
      /^ shown already, from `([^`]+)` to `([^`]+)`(?: in (\w+))?$/.exec(words) ?? [];
    ensure(start && end, "unknown wording", note);
    const lines = argument
      ? stringsIn(target.input[argument]).flatMap((text) => text.split("\n").map((text) => ({ text })))
      : shown;
    return between(lines, start, end, note);
  }
}

/** A quote without the number or the plus sign of its line says that the other lines lose theirs too. */
function between(lines: readonly Line[], first: string, last: string, note: string): string[] {
  const find = (quote: string) =>
    only(
      lines.flatMap(({ text }, at) => {
        const margin = [/^/, NUMBER, /^\+/].find((pattern) => {
          const words = text.replace(pattern, "").trim().replace(/\s+/g, " ");
          return quote.endsWith("…") ? words.startsWith(quote.slice(0, -1)) : words === quote;
        });
        return margin ? { at, margin } : [];
      }),
      note,
    );
  const { at, margin } = find(first);
  return visible(lines.slice(at, find(last).at + 1), note).map(({ text }) => {
    ensure(margin.test(text), "its lines differ in their margins", note);
    return text.replace(margin, "");
  });
}

/** Generous, as a reader is: `npm test` fits `npm test -w a`, and `a.ts` fits any patch that touches it. */
function fits({ tool, input }: SentCall, namedTool: string, subject: string, directory: string): boolean {
  if (tool !== namedTool) return false;
  const start = subject.replace(/…$/, "");
  const words = [input.command, input.pattern, input.url, input.query, input.description, input.name].find(
    (value) => typeof value === "string",
  );
  if (words !== undefined) return words.trim().replace(/\s+/g, " ").startsWith(start);
  if (subject === "") return true;

  const [, names = "", from] = /^(.*?)(?::(\d+)-\d+)?$/.exec(start)!;
  if (from && Number(from) !== (Number(input.offset) || 1)) return false;
  const patched = stringsIn(input).flatMap((text) =>
    [...text.matchAll(PATCHED_FILE)].map(([, file]) => file),
  );
  const [name] = names.split(", ");
  return [...stringsIn([input.filePath, input.file_path, input.path]), ...patched]
    .map((file) => file!.replace(`${directory}/`, ""))
    .some((file) => (name === start && start !== subject ? file.startsWith(start) : file === name));
}

function visible(lines: readonly Line[], note: string): readonly Line[] {
  ensure(!lines.some(({ isHidden }) => isHidden), "it leads to another marker", note);
  return lines;
}

function only<Reading>(readings: readonly Reading[], note: string): Reading {
  ensure(readings.length === 1, `it has ${readings.length} readings`, note);
  return readings[0]!;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function ensure(condition: unknown, problem: string, marker: string): asserts condition {
  if (!condition) throw new Error(`Cannot follow "${marker}": ${problem}.`);
}
