/** Regular expressions run in a worker, which is ended if one backtracks without end. */
import { existsSync, readFileSync } from "node:fs";
import { linesIn } from "../../ledger/originals.ts";
import { isRecord } from "../../support/is-record.ts";
import { excerpt, printable } from "../../support/wording.ts";
import type { Found, Match, SearchedText, Tasks } from "../protocol.ts";

const LINES_PER_TEXT = 4;
const LINE_CHARACTERS = 200;
const SUBJECT_CHARACTERS = 60;

export function searchLines({ lines, pattern }: Tasks["search"]["input"]): Match[] {
  const expression = new RegExp(pattern, "i");
  return lines.flatMap((text, line) => {
    const column = text.search(expression);
    return column < 0 ? [] : [{ line, column }];
  });
}

/** `onProgress` restarts the timeout, which is for one text and not for a whole session. */
export function searchSession(
  { texts, file, pattern }: Tasks["searchSession"]["input"],
  onProgress: () => void,
): Found[] {
  const expression = new RegExp(pattern, "i");
  const bytes =
    texts.some((text) => "key" in text) && existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const places = new Map(linesIn(bytes).map((place) => [place.key, place]));
  type Text = Extract<SearchedText, { call: unknown }>["call"];
  const stored = (key: string): Text | undefined => {
    const place = places.get(key);
    return place && (JSON.parse(bytes.toString("utf8", place.start, place.end)) as Text);
  };
  return texts.flatMap((text) => {
    onProgress();
    const call = "key" in text ? stored(text.key) : text.call;
    // An earlier search would find itself.
    if (!call || call.tool === "recall") return [];
    const values = stringsIn(call.input);
    const matches = [...values, call.result]
      .flatMap((each) => each.split("\n"))
      .flatMap((line) => {
        // `^` also means the start of a file's line, behind its number.
        const at = Math.max(line.search(expression), line.replace(/^\d+: /, "").search(expression));
        return at < 0 ? [] : { line, at };
      });
    if (matches.length === 0) return [];
    return {
      id: text.id,
      tool: printable(call.tool),
      subject: printable(excerpt(values[0] ?? "", 0, SUBJECT_CHARACTERS)),
      lines: matches
        .slice(0, LINES_PER_TEXT)
        .map(({ line, at }) => printable(excerpt(line, at, LINE_CHARACTERS))),
      more: Math.max(0, matches.length - LINES_PER_TEXT),
    };
  });
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return isRecord(value) || Array.isArray(value) ? Object.values(value).flatMap(stringsIn) : [];
}
