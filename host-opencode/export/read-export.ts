import * as z from "zod";
import type { Message } from "../../kernel/index.ts";
import { isRecord } from "../../host-shared/json.ts";
import { isFinishedSummary, sinceCompaction } from "../v1/history.ts";
import { readMessage, uncleared } from "../v1/messages.ts";
import { messageSchema, type StoredMessage as StoredMessage1 } from "../v1/stored.ts";
import { readStored } from "../v2/history.ts";
import { messagesSchema, type StoredMessage as StoredMessage2 } from "../v2/stored.ts";

export interface RecordedSession {
  readonly id: string;
  readonly title: string;
  readonly directory: string;
  readonly isSubAgent: boolean;
  readonly requestCount: number;
  /** Oldest first, without those that asked for a summary. Requests share their `Message` objects. */
  requests(): Iterable<RecordedRequest>;
}

export interface RecordedRequest {
  /** What the request held. */
  readonly messages: readonly Message[];
  /** The model's answer, which has the request's time, model and usage. */
  readonly answer: Message;
}

/** The value is not a session as OpenCode exports it. The message says why, but names no file. */
export class ExportError extends Error {}

/** The history between two compactions. Its first `inherited` messages are what the compaction left. */
interface Stretch {
  readonly messages: Message[];
  readonly inherited: number;
}

const infoSchema = z.object({
  id: z.string(),
  title: z.string().optional(),
  parentID: z.string().optional(),
  directory: z.string().optional(),
  location: z.object({ directory: z.string() }).optional(),
});

/** Takes the parsed output of `opencode export` or `opencode session export`. Throws `ExportError`. */
export function readExport(json: unknown): RecordedSession {
  if (!isRecord(json) || !isRecord(json.info) || !Array.isArray(json.messages)) {
    throw new ExportError('not an OpenCode export: expected an object with "info" and "messages"');
  }
  const info = check(infoSchema, json.info, "info");
  const isOpenCode1 = json.messages.some((message) => isRecord(message) && "parts" in message);
  const stretches = isOpenCode1
    ? stretchesOf1(check(z.array(messageSchema), json.messages, "messages"))
    : stretchesOf2(check(messagesSchema, json.messages, "messages"));
  const answers = stretches.flatMap(answersIn);
  return {
    id: info.id,
    title: info.title ?? "",
    directory: info.directory ?? info.location?.directory ?? "/",
    isSubAgent: info.parentID !== undefined,
    requestCount: answers.length,
    *requests() {
      for (const { answer, history, index } of answers) yield { messages: history.slice(0, index), answer };
    },
  };
}

function check<T>(schema: z.ZodType<T>, value: unknown, key: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message } = { path: [], message: "" }] = result.error.issues;
  throw new ExportError(`not a valid OpenCode export: ${z.core.toDotPath([key, ...path])}: ${message}`);
}

function answersIn({
  messages,
  inherited,
}: Stretch): { answer: Message; history: Message[]; index: number }[] {
  return messages
    .map((answer, index) => ({ answer, history: messages, index }))
    .slice(Math.max(1, inherited))
    .filter(({ answer }) => answer.role === "assistant" && !answer.isSummary);
}

function stretchesOf1(stored: readonly StoredMessage1[]): Stretch[] {
  // The export marks results that OpenCode's own pruning hid at some later time, which it does not give.
  const read = new Map(stored.map((message) => [message, readMessage(uncleared(message))]));
  const stretches: Stretch[] = [{ messages: [], inherited: 0 }];
  for (const [index, message] of stored.entries()) {
    if (isFinishedSummary(message)) {
      const messages = sinceCompaction(stored.slice(0, index + 1)).flatMap((each) => read.get(each) ?? []);
      stretches.push({ messages, inherited: messages.length });
    } else {
      const sent = read.get(message);
      if (sent) stretches.at(-1)?.messages.push(sent);
    }
  }
  return stretches;
}

function stretchesOf2(stored: readonly StoredMessage2[]): Stretch[] {
  const stretches: Stretch[] = [{ messages: [], inherited: 0 }];
  for (const message of stored.flatMap((each) => readStored(each) ?? [])) {
    if (message.isSummary) stretches.push({ messages: [message], inherited: 1 });
    else stretches.at(-1)?.messages.push(message);
  }
  return stretches;
}
