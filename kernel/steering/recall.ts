import type { Call } from "../conversation/conversation.ts";
import { parseHandles } from "../conversation/handles.ts";
import { omittedArguments } from "../edits/edit.ts";
import type { Session, Sessions } from "../sessions.ts";
import type { Facts } from "../strategy-api.ts";
import { messageOf } from "../support/errors.ts";
import type { Match } from "../workers/protocol.ts";
import { firstPage, type OutputCap, type Position, type Row } from "./pages.ts";

/** How each line that recall adds to an original starts. */
export const RECALL_MARKER = "[dcp recall:";

/** Of a longer line that matches, only this much around the match is shown. */
const EXCERPT_CHARACTERS = 2000;
/** `40`, `40-80`, `40-`, or with the character at which the first line starts, `40:51000-`. */
const LINES = /^(\d+)(?::(\d+))?(?:\s*([-–,])\s*(\d*))?$/;

export interface RecallQuery {
  readonly id: string;
  readonly lines?: string | undefined;
  /** A regular expression. Case is ignored. */
  readonly pattern?: string | undefined;
}

export interface Recalled {
  readonly text: string;
  readonly attachments: readonly string[];
}

/** Gives the model the original of a call. */
export class Recall {
  constructor(private readonly sessions: Sessions) {}

  /** One page of the result, followed by the arguments that were left out. Rejects in words for the model. */
  async read(sessionId: string, query: RecallQuery, cap: OutputCap): Promise<Recalled> {
    const { call, omitted, session } = await this.sessions.use(sessionId, async (session) => ({
      session,
      ...(await this.find(session, query.id)),
    }));
    const facts = session.describe(call);
    const lines = [call.result, ...omitted.map((name) => argumentSection(call, name))].join("\n").split("\n");
    const firstNumber = firstLineNumber(facts);
    const range = query.lines?.trim() ? parseLines(query.lines, firstNumber, lines) : undefined;

    let rows = rowsIn(lines, range);
    if (rows.length === 0) {
      const lastNumber = firstNumber + (facts.numberedLines?.end ?? lines.length) - 1;
      throw new Error(`This result has lines ${Math.max(1, firstNumber)}-${lastNumber}, not ${query.lines}.`);
    }
    if (query.pattern) {
      const matches = await this.search(session, rows, query.pattern, facts);
      rows = matches.map(({ line, column }) => toMatchRow(rows[line]!, column, firstNumber, facts));
      if (rows.length === 0) return { text: `${RECALL_MARKER} no line matches]`, attachments: [] };
    }

    const { text, next } = firstPage(rows, cap);
    const end = range && range.last < lines.length ? range.last + firstNumber : "";
    const footer = next ? `\n${RECALL_MARKER} more with lines "${placeOf(next, firstNumber)}-${end}"]` : "";
    return {
      text: `${text}${footer}`.toWellFormed() || `${RECALL_MARKER} no text]`,
      attachments: range || query.pattern ? [] : call.attachments,
    };
  }

  private async find(session: Session, id: string): Promise<{ call: Call; omitted: string[] }> {
    const { state } = session.ledger;
    const { first: handle, last } = parseHandles(id) ?? {};
    if (handle === undefined || handle !== last) throw new Error('The id must be one number, such as "17".');
    const stored = state.callsByHandle.get(handle);
    if (!stored) throw new Error(`There is no result #${handle}.`);

    // The host may have cleared the result in its requests, and still have it in store.
    const live = session.history.call(stored.key)?.source;
    const call = live && !live.isFixed ? live : ((await session.findOriginal(stored)) ?? live);
    if (!call) throw new Error(`The history no longer holds #${handle}. Repeat the call to see its result.`);
    return { call, omitted: omittedArguments(stored.edit?.changes) };
  }

  private async search(
    { scanner }: Session,
    rows: readonly Row[],
    pattern: string,
    facts: Facts,
  ): Promise<Match[]> {
    // `^` means the start of the file's line, behind its number.
    const lines = rows.map(({ text }) => (facts.numberedLines ? text.replace(/^\d+: /, "") : text));
    try {
      return await scanner.search(lines, pattern);
    } catch (error) {
      throw new Error(`The pattern cannot be used: ${messageOf(error)}.`, { cause: error });
    }
  }
}

function argumentSection({ input }: Call, name: string): string {
  const value = input[name];
  return `${RECALL_MARKER} argument ${name}]\n${typeof value === "string" ? value : JSON.stringify(value)}`;
}

/** The lines of one file go by the file's numbers, as they do in the result and in its outline. */
function firstLineNumber({ kind, reads, numberedLines }: Facts): number {
  const span = kind === "read" && reads.length === 1 ? reads[0]?.span : undefined;
  return (span?.first ?? 1) - (numberedLines?.start ?? 0);
}

interface Range extends Position {
  readonly last: number;
}

function parseLines(text: string, firstNumber: number, lines: readonly string[]): Range {
  const [, first, column = 0, dash, last] = LINES.exec(text.trim()) ?? [];
  if (first === undefined) throw new Error('"lines" must be a line or a range, such as "40-80".');
  const line = Number(first) - firstNumber;
  // Models write a range as `40:80` too, and only a long line has places that are worth naming.
  if (column && !dash && (lines[line]?.length ?? 0) <= EXCERPT_CHARACTERS)
    return { line, column: 0, last: Number(column) - firstNumber };
  const lastNumber = dash ? Number(last || Infinity) : Number(first);
  return { line, column: Number(column), last: lastNumber - firstNumber };
}

function placeOf({ line, column }: Position, firstNumber: number): string {
  return `${line + firstNumber}${column > 0 ? `:${column}` : ""}`;
}

function rowsIn(lines: readonly string[], range: Range = { line: 0, column: 0, last: Infinity }): Row[] {
  return lines.flatMap((text, line) => {
    const column = line === range.line ? range.column : 0;
    return line < range.line || line > range.last
      ? []
      : { line, column, prefix: "", text: text.slice(column) };
  });
}

/** Each match says where it is, unless the lines show their own numbers. */
function toMatchRow(row: Row, at: number, firstNumber: number, { numberedLines }: Facts): Row {
  const isLong = row.text.length > EXCERPT_CHARACTERS;
  const from = isLong ? Math.max(0, at - EXCERPT_CHARACTERS / 2) : 0;
  const isCut = from + EXCERPT_CHARACTERS < row.text.length;
  const place = { line: row.line, column: row.column + from };
  return {
    ...place,
    prefix: numberedLines && place.column === 0 ? "" : `${placeOf(place, firstNumber)}: `,
    text:
      row.text.slice(from, from + EXCERPT_CHARACTERS) + (isCut ? ` ${RECALL_MARKER} the line goes on]` : ""),
  };
}
