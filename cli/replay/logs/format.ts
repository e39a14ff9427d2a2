import { textOf } from "../../../host-shared/index.ts";
import { isRecord } from "../../../kernel/index.ts";
import type { AgentName } from "../agents.ts";
import type { Transcript } from "./transcript.ts";

/** One line of a log. Agents change their formats freely, so no field is trusted to be there. */
export type Row = Readonly<Record<string, unknown>>;

/** How one agent writes a session as JSON lines. */
export interface LogFormat {
  readonly agent: AgentName;
  /** True for a row that no other agent writes. */
  recognises(row: Row): boolean;
  /** Whose session it is, if this row tells. The first that does counts. */
  headerIn(row: Row): Header | undefined;
  /** Gives the function that takes each row in turn. It passes over those that it does not know. */
  readerFor(transcript: Transcript): (row: Row) => void;
}

export interface Header {
  readonly id: string;
  readonly directory: string;
  readonly isSubAgent: boolean;
}

export function rowOf(value: unknown): Row {
  return isRecord(value) ? value : {};
}

/** The blocks of a message's content, which may be a bare string. */
export function blocksOf(content: unknown): Row[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(isRecord) : [];
}

export function numberOf(value: unknown): number {
  return typeof value === "number" && value > 0 ? value : 0;
}

export function timeOf({ timestamp }: Row): number {
  return numberOf(timestamp) || numberOf(Date.parse(textOf(timestamp)));
}

/** Undefined for anything but a JSON object. */
export function parseRow(text: string): Row | undefined {
  if (!text.startsWith("{")) return undefined;
  try {
    return JSON.parse(text) as Row;
  } catch {
    return undefined;
  }
}
