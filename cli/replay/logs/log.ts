import type { Session } from "../input/source.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { parseRow, type Header, type LogFormat, type Row } from "./format.ts";
import { pi } from "./pi.ts";
import { openingWords, Transcript } from "./transcript.ts";

const FORMATS = [pi, claudeCode, codex];

export function formatOf(row: Row): LogFormat | undefined {
  return FORMATS.find((format) => format.recognises(row));
}

/** Takes a log line by line, and keeps only what a model was sent. */
export class Log {
  private readonly transcript = new Transcript();
  private readonly read: (row: Row) => void;
  private header: Header | undefined;
  private damagedLines = 0;
  private isLastDamaged = false;

  constructor(private readonly format: LogFormat) {
    this.read = format.readerFor(this.transcript);
  }

  add(line: string): void {
    const text = line.trim();
    const row = parseRow(text);
    // A last line without a line feed does not count, since the agent may be writing it.
    this.damagedLines += Number(this.isLastDamaged);
    this.isLastDamaged = !row && text !== "";
    if (!row) return;
    this.header ??= this.format.headerIn(row);
    this.read(row);
  }

  finish(): Session {
    const { format, transcript, header, damagedLines } = this;
    const messages = transcript.messages();
    return {
      agent: format.agent,
      id: header?.id ?? "",
      title: transcript.title || openingWords(messages),
      directory: header?.directory || "/",
      isSubAgent: header?.isSubAgent ?? false,
      messages,
      damagedLines,
    };
  }
}
