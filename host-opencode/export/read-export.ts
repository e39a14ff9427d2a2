import * as z from "zod";
import { isRecord } from "../../host-shared/json.ts";
import type { RecordedMessage, Recording } from "../../host-shared/recording.ts";
import { isFinishedSummary } from "../v1/history.ts";
import { readMessage, uncleared } from "../v1/messages.ts";
import { messageSchema, type StoredMessage as StoredMessage1 } from "../v1/stored.ts";
import { readStored } from "../v2/history.ts";
import { messagesSchema, type StoredMessage as StoredMessage2 } from "../v2/stored.ts";

const infoSchema = z.object({
  id: z.string(),
  title: z.string().optional(),
  parentID: z.string().optional(),
  directory: z.string().optional(),
  location: z.object({ directory: z.string() }).optional(),
});

export interface Export {
  readonly info: object;
  readonly messages: readonly unknown[];
}

/** True for what looks like the parsed output of `opencode export` or `opencode session export`. */
export function isExport(json: unknown): json is Export {
  return isRecord(json) && isRecord(json.info) && Array.isArray(json.messages);
}

/** Throws if a part of it is not as OpenCode writes it. The message names that part, but no file. */
export function readExport(json: Export): Recording {
  const info = check(infoSchema, json.info, "info");
  const isOpenCode1 = json.messages.some((message) => isRecord(message) && "parts" in message);
  return {
    id: info.id,
    title: info.title ?? "",
    directory: info.directory ?? info.location?.directory ?? "/",
    isSubAgent: info.parentID !== undefined,
    messages: isOpenCode1
      ? historyOf1(check(z.array(messageSchema), json.messages, "messages"))
      : historyOf2(check(messagesSchema, json.messages, "messages")),
  };
}

function check<T>(schema: z.ZodType<T>, value: unknown, key: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message } = { path: [], message: "" }] = result.error.issues;
  throw new Error(`not a valid OpenCode export: ${z.core.toDotPath([key, ...path])}: ${message}`);
}

/** OpenCode 1 stores a compaction as a question and an answer, which may have failed. */
function historyOf1(stored: readonly StoredMessage1[]): RecordedMessage[] {
  let isManual = false;
  return stored.flatMap((each): RecordedMessage | [] => {
    const question = each.parts.find((part) => part.type === "compaction");
    if (question) isManual = question.auto === false;
    // The export marks results that OpenCode's own pruning hid at some later time, which it does not give.
    const message = readMessage(uncleared(each));
    if (!message || question) return [];
    if (message.isSummary) return isFinishedSummary(each) ? { ...message, role: "user", isManual } : [];
    const isTyped = each.parts.some((part) => part.type === "text" && !part.synthetic);
    return { ...message, isAutomatic: message.role === "user" && !isTyped };
  });
}

function historyOf2(stored: readonly StoredMessage2[]): RecordedMessage[] {
  return stored.flatMap((each): RecordedMessage | [] => {
    const message = readStored(each);
    if (!message) return [];
    if (each.type === "compaction") return { ...message, isManual: each.reason === "manual" };
    return { ...message, isAutomatic: message.role === "user" && each.type !== "user" };
  });
}
