/** The files on a prompt of OpenCode 1, as calls that can be pruned. */
import { parse } from "jsonc-parser";
import { isRecord } from "../../host-shared/json.ts";
import type { Call, Rewrite } from "../../kernel/index.ts";
import { toAttachment } from "../neutral.ts";
import type { Part } from "./stored.ts";

/** A part that starts so names a file, and the next one holds it. */
const READ_NOTE = "Called the Read tool with the following input: ";
/** OpenCode has already put these into text parts. */
const INLINED_FILES = ["text/plain", "application/x-directory"];

/** Undefined for a part that holds no attached file. */
export function readAttachment(parts: readonly Part[], at: number): Call | undefined {
  const part = parts[at]!;
  if (part.type === "text") {
    const input = part.synthetic && !part.ignored && part.text ? fileNamedBy(parts[at - 1]) : undefined;
    return input && toAttachment(input, part.text);
  }
  if (part.type !== "file" || INLINED_FILES.includes(part.mime)) return undefined;
  return toAttachment(fileNamedBy(parts[at - 1]) ?? { filename: part.filename }, "", part.url ?? "");
}

/** `calls` are the attachments that were read from these parts. */
export function rewriteAttachments(
  parts: readonly Part[],
  calls: readonly Call[],
  rewrites: ReadonlyMap<Call, Rewrite>,
): Part[] {
  let position = 0;
  return parts.flatMap((part, at): Part[] => {
    const rewrite = readAttachment(parts, at) && rewrites.get(calls[position++]!);
    if (!rewrite) return [part];
    const text = { ...part, type: "text", text: rewrite.result, synthetic: true } as const;
    return part.type === "file" && !rewrite.dropAttachments ? [part, text] : [text];
  });
}

function fileNamedBy(part: Part | undefined): Call["input"] | undefined {
  if (part?.type !== "text" || !part.synthetic || !part.text.startsWith(READ_NOTE)) return undefined;
  const input: unknown = parse(part.text.slice(READ_NOTE.length));
  if (!isRecord(input)) return undefined;
  const { filePath: path, ...range } = input;
  return { path, ...range };
}
