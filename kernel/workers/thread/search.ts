/** Regular expressions run in a worker, which is ended if one backtracks without end. */
import { existsSync, readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { linesIn } from "../../ledger/originals.ts";
import { stringsIn } from "../../support/objects.ts";
import { excerpt, printable } from "../../support/wording.ts";
import type { Found, Match, SearchedText, Tasks } from "../protocol.ts";

const LINES_PER_TEXT = 4;
const LINE_CHARACTERS = 200;
/** A pattern can be slow on every text without overrunning the timeout on any. */
const SESSION_TIMEOUT_MS = 10_000;

type Text = Extract<SearchedText, { call: unknown }>["call"];

export function searchLines({ lines, pattern }: Tasks["search"]["input"]): Match[] {
  const expression = compile(pattern);
  return lines.flatMap((text, line) => {
    const column = plain(text).search(expression);
    return column < 0 ? [] : [{ line, column }];
  });
}

/** `onProgress` restarts the pool's timeout, which is for one text. */
export function searchSession(
  { texts, file, pattern }: Tasks["searchSession"]["input"],
  onProgress: () => void,
): Found[] {
  const expression = compile(pattern);
  const stored = storedTexts(texts.some((text) => "key" in text) && existsSync(file) ? file : undefined);
  const deadline = performance.now() + SESSION_TIMEOUT_MS;
  return texts.flatMap((text) => {
    onProgress();
    if (performance.now() > deadline) throw new Error(`it ran for more than ${SESSION_TIMEOUT_MS} ms`);
    const call = "key" in text ? stored(text.key) : text.call;
    // An earlier search would find itself.
    if (!call || call.tool === "recall") return [];
    const matches = [...stringsIn(call.input), call.result]
      .flatMap((each) => (each === "" ? [] : each.split("\n")))
      .flatMap((each) => matchIn(plain(each), expression) ?? []);
    if (matches.length === 0) return [];
    return {
      id: text.id,
      tool: call.tool,
      lines: matches
        .slice(0, LINES_PER_TEXT)
        .map(({ line, at }) => printable(excerpt(line, at, LINE_CHARACTERS))),
      more: Math.max(0, matches.length - LINES_PER_TEXT),
    };
  });
}

/** Models ask for what is the default here with `(?i)`, which JavaScript refuses. */
function compile(pattern: string): RegExp {
  return new RegExp(pattern.replace(/^\(\?i\)/, ""), "i");
}

/** A line as the model knows it, without colours or a carriage return at its end. */
function plain(line: string): string {
  const text = line.includes("\x1b") ? stripVTControlCharacters(line) : line;
  return text.endsWith("\r") ? text.slice(0, -1) : text;
}

/** `^` also means the start of a file's line, behind its number. */
function matchIn(line: string, expression: RegExp): { line: string; at: number } | undefined {
  let at = line.search(expression);
  if (at < 0 && expression.source.includes("^")) at = line.replace(/^ *\d+(: |→|\t)/, "").search(expression);
  return at < 0 ? undefined : { line, at };
}

function storedTexts(file: string | undefined): (key: string) => Text | undefined {
  const bytes = file ? readFileSync(file) : Buffer.alloc(0);
  const places = new Map(linesIn(bytes).map((place) => [place.key, place]));
  return (key) => {
    const place = places.get(key);
    return place && (JSON.parse(bytes.toString("utf8", place.start, place.end)) as Text);
  };
}
