import { renameSync, statSync } from "node:fs";
import { pino } from "pino";
import { appendPrivateFile, makeFolderFor } from "./ledger/private-files.ts";

const MAX_LOG_BYTES = 5_000_000;

/** Pass it no label, argument or result: they hold secrets. */
export interface Log {
  level: string;
  debug(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}

export function silentLog(): Log {
  return { level: "warn", debug() {}, warn() {} };
}

/** Logs to `file`, which moves to `file.1` when full. */
export function createLog(file: string): Log {
  const write = (line: string): void => {
    try {
      const size = statSync(file, { throwIfNoEntry: false })?.size;
      if (size === undefined) makeFolderFor(file);
      else if (size + line.length > MAX_LOG_BYTES) renameSync(file, `${file}.1`);
      appendPrivateFile(file, line);
    } catch {
      // The terminal belongs to the host, so a log that cannot be written has nowhere to say so.
    }
  };
  // An error's other properties can hold a whole request, with its API key.
  const err = (error: unknown): string =>
    error instanceof Error ? (error.stack ?? error.message) : typeof error;
  return pino({ level: "warn", base: { pid: process.pid }, serializers: { err } }, { write });
}
