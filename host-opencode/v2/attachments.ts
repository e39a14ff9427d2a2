/** The files on a prompt of OpenCode 2, as calls that can be pruned. */
import { fileURLToPath } from "node:url";
import type { Call, Rewrite } from "../../kernel/index.ts";
import { toAttachment } from "../neutral.ts";
import type { RequestPart } from "./api.ts";
import type { StoredFile } from "./stored.ts";

/** A text that starts so gives the path of the image that follows it. */
const LABEL = "Attached file: ";

/** Undefined for a part that holds no attached file, or one in a form that we could not give back. */
export function readAttachment(part: RequestPart, previous: RequestPart | undefined): Call | undefined {
  if (part.type === "media") {
    const { data, mediaType } = part.media?.source ?? {};
    if (typeof data !== "string") return undefined;
    const isLabelled = previous?.type === "text" && previous.text.startsWith(LABEL);
    const input = isLabelled ? { path: previous.text.slice(LABEL.length) } : { filename: part.filename };
    return toAttachment(input, "", `data:${mediaType};base64,${data}`);
  }
  const file = part.type === "text" && part.metadata?.attachment;
  if (!file) return undefined;
  const url = URL.parse(file.source?.uri ?? "");
  if (url?.protocol !== "file:") return toAttachment({ filename: file.name }, part.text);
  const start = url.searchParams.get("start");
  return toAttachment({ path: fileURLToPath(url), ...(start && { offset: Number(start) }) }, part.text);
}

export function rewriteAttachment(part: RequestPart, { result, dropAttachments }: Rewrite): RequestPart[] {
  if (part.type === "text") return [{ ...part, text: result }];
  return [...(dropAttachments ? [] : [part]), { type: "text", text: result }];
}

/** A stored file as a request holds it. */
export function toFileParts({ mime, data = "", name, description, source }: StoredFile): RequestPart[] {
  if (mime.startsWith("image/") || mime === "application/pdf") {
    const media = { type: "media", media: { source: { data, mediaType: mime } }, filename: name } as const;
    return source?.uri?.startsWith("file:")
      ? [{ type: "text", text: LABEL + fileURLToPath(source.uri) }, media]
      : [media];
  }
  const kind = mime === "application/x-directory" ? "directory" : "file";
  const heading = `Attached ${kind}: ${name ?? source?.uri ?? "inline attachment"}`;
  const about = description === undefined ? "" : `Description: ${description}\n`;
  const text = `\n\n${heading}\n${about}\n${Buffer.from(data, "base64").toString()}`;
  return [{ type: "text", text, metadata: { attachment: { source, name } } }];
}
