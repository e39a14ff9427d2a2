import { isExport, readExport } from "../../../host-opencode/index.ts";
import { messageOf } from "../../../kernel/index.ts";
import { parseRow, type Row } from "../logs/format.ts";
import { formatOf, Log } from "../logs/log.ts";
import { linesOf, MAX_JSON_CHARACTERS, TOO_LARGE } from "./lines.ts";
import { NoSessionError, type OnRead, type Session } from "./source.ts";

const CUT_SHORT = "cut short: export the session again, straight into a file and not through a pipe";
const NO_SESSION = "neither an OpenCode export nor a log of pi, Claude Code or Codex";
/** OpenCode 1 announces an export, and `2>&1` or a copy from the terminal saves that too. */
const ANNOUNCEMENT = /^Exporting session: [\w-]+\s*/;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  EACCES: "no permission to read it",
  Z_BUF_ERROR: CUT_SHORT,
  Z_DATA_ERROR: "the gzip data is damaged",
};

export function causeOf(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}

/** An export or a log, whichever its content is. Rejects with a cause for the user, which names no file. */
export async function readSessionFile(path: string, onRead?: OnRead): Promise<Session> {
  try {
    return await readSession(linesOf(path), onRead);
  } catch (error) {
    throw error instanceof NoSessionError ? error : new Error(causeOf(error), { cause: error });
  }
}

/** Lines are held only until one of them shows whose log this is. If none does, they are one JSON value. */
async function readSession(lines: AsyncIterable<string>, onRead?: OnRead): Promise<Session> {
  const held: string[] = [];
  let rows = 0;
  let latestRow: Row | undefined;
  let log: Log | undefined;
  let characters = 0;
  for await (const line of lines) {
    onRead?.((characters += line.length + 1));
    if (log) {
      log.add(line);
      continue;
    }
    if (characters > MAX_JSON_CHARACTERS) throw new Error(TOO_LARGE);
    held.push(line);
    const row = line.trimEnd().endsWith("}") ? parseRow(line) : undefined;
    if (!row) continue;
    rows++;
    latestRow = row;
    const format = formatOf(row);
    if (!format) continue;
    log = new Log(format);
    for (const earlier of held.splice(0)) log.add(earlier);
  }
  if (log) return log.finish();
  if (rows > 1) throw new NoSessionError(`${NO_SESSION}: no line of it is like theirs`);
  const json = isExport(latestRow) ? latestRow : parse(held.splice(0).join("\n"));
  if (!isExport(json))
    throw new NoSessionError(`${NO_SESSION}: expected an object with "info" and "messages"`);
  return { agent: "OpenCode", ...readExport(json) };
}

function parse(text: string): unknown {
  const json = text.trimEnd().replace(ANNOUNCEMENT, "");
  if (json === "") throw new NoSessionError("the file is empty");
  if (!/^\s*[{[]/.test(json)) throw new NoSessionError(`${NO_SESSION}: it does not start like JSON`);
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(whyInvalid(json, messageOf(error)), { cause: error });
  }
}

function whyInvalid(json: string, complaint: string): string {
  const position = Number(/at position (\d+)/.exec(complaint)?.[1]);
  if (position >= json.length || complaint.includes("end of JSON input")) return CUT_SHORT;
  const line = Number.isNaN(position) ? "" : ` in line ${json.slice(0, position).split("\n").length}`;
  return `not valid JSON${line}: ${complaint}`;
}
