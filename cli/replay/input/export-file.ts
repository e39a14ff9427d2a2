import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { readExport, type RecordedSession } from "../../../host-opencode/index.ts";
import { messageOf } from "../../../kernel/index.ts";

/** Also after unpacking. A JavaScript string can hold about twice as much. */
export const MAX_EXPORT_BYTES = 256_000_000;

const TOO_LARGE = `too large: an export may hold at most ${MAX_EXPORT_BYTES / 1e6} MB`;
const CUT_SHORT = "cut short: export the session again, straight into a file and not through a pipe";
const GZIP_SIGNATURE = Buffer.from([0x1f, 0x8b]);
/** OpenCode 1 announces an export, and `2>&1` or a copy from the terminal saves that too. */
const ANNOUNCEMENT = /^Exporting session: [\w-]+\s*/;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  EACCES: "no permission to read it",
  ERR_BUFFER_TOO_LARGE: TOO_LARGE,
  Z_BUF_ERROR: CUT_SHORT,
  Z_DATA_ERROR: "the gzip data is damaged",
};

export function causeOf(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}

/** Rejects with a cause for the user, which names no file. */
export async function readExportFile(path: string): Promise<RecordedSession> {
  try {
    return readExport(parse(legacyHookDecode(await readBytes(path))));
  } catch (error) {
    throw new Error(causeOf(error), { cause: error });
  }
}

async function readBytes(path: string): Promise<Buffer> {
  if ((await stat(path)).size > MAX_EXPORT_BYTES) throw new Error(TOO_LARGE);
  // A pipe has no size to check beforehand.
  const bytes = await buffer(createReadStream(path, { end: MAX_EXPORT_BYTES }));
  if (bytes.length > MAX_EXPORT_BYTES) throw new Error(TOO_LARGE);
  const isGzipped = bytes.subarray(0, GZIP_SIGNATURE.length).equals(GZIP_SIGNATURE);
  return isGzipped ? gunzipSync(bytes, { maxOutputLength: MAX_EXPORT_BYTES }) : bytes;
}

function parse(text: string): unknown {
  const json = text.trimEnd().replace(ANNOUNCEMENT, "");
  if (json === "") throw new Error("the file is empty");
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(whyInvalid(json, messageOf(error)), { cause: error });
  }
}

function whyInvalid(json: string, complaint: string): string {
  if (!/^\s*[{[]/.test(json)) return "not an OpenCode export: it does not start like JSON";
  const position = Number(/at position (\d+)/.exec(complaint)?.[1]);
  if (position >= json.length || complaint.includes("end of JSON input")) return CUT_SHORT;
  const line = Number.isNaN(position) ? "" : ` in line ${json.slice(0, position).split("\n").length}`;
  return `not valid JSON${line}: ${complaint}`;
}
