/**
 * What stays of messages whose text has left memory. As objects it would take over a kilobyte for each call, and
 * few requests ask for it. So it is compressed, and unpacked for as long as one job runs.
 */
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Facts } from "../strategy-api.ts";
import type { Call, Message } from "./conversation.ts";
import { callKey, changedBy, TrackedCall } from "./tracked-call.ts";
import type { Content, TrackedMessage } from "./tracked-message.ts";

/** What protection, lists and `recall` ask of a call for as long as its session lasts. */
interface CallRecord
  extends
    Pick<Call, "tool" | "status">,
    Pick<TrackedCall, "handle" | "fingerprint" | "inputTokens" | "resultTokens"> {
  readonly facts: Omit<Facts, keyof typeof NO_TEXT>;
}

interface MessageRecord extends Pick<Message, "time" | "isAutomatic"> {
  readonly calls: readonly CallRecord[];
}

const NO_TEXT = { textArguments: [], written: [], quotes: [] };
const NO_CONTENT = { texts: [], reasoning: [], attachments: 0, calls: [] };

export class ReleasedBatch {
  /** Each `recall` of a file asks whether any later call has changed it. */
  readonly changedPaths: ReadonlySet<string>;
  private readonly stored: TrackedCall["stored"][];
  private readonly packed: Uint8Array;

  /** `unpacked` is shared by all batches of a history, which empties it after each job. */
  constructor(
    private readonly messages: readonly TrackedMessage[],
    private readonly unpacked: Map<TrackedMessage, Content>,
  ) {
    const calls = messages.flatMap((message) => message.calls);
    this.stored = calls.map(({ stored }) => stored);
    // Both are copies, since a piece of a text or of a buffer can keep all of it alive.
    this.changedPaths = structuredClone(new Set(calls.flatMap(changedBy)));
    this.packed = new Uint8Array(deflateRawSync(JSON.stringify(messages.map(toRecord))));
  }

  contentOf(message: TrackedMessage): Content {
    const { messages, unpacked } = this;
    if (!unpacked.has(message)) {
      const records = JSON.parse(inflateRawSync(this.packed).toString()) as MessageRecord[];
      const contents = messages.map((each, at) => toContent(each, records[at]!));
      contents.forEach((content, at) => unpacked.set(messages[at]!, content));
      contents.flatMap(({ calls }) => calls).forEach((call, at) => (call.stored = this.stored[at]));
    }
    return unpacked.get(message)!;
  }
}

/** Enough for a history to know a released message again. */
export function placeholderFor({ id, role }: TrackedMessage): Message {
  return { id, role, time: 0, ...NO_CONTENT };
}

export function isPlaceholder({ calls }: Message): boolean {
  return calls === NO_CONTENT.calls;
}

function toRecord({ source: { time, isAutomatic }, calls }: TrackedMessage): MessageRecord {
  return { time, isAutomatic, calls: calls.map(toCallRecord) };
}

function toCallRecord(call: TrackedCall): CallRecord {
  const { handle, fingerprint, inputTokens, resultTokens, source } = call;
  const { kind, label, failed, reads, paths, changes, possiblePaths, innerTools, command } = call.facts;
  const files = { reads, paths, changes, possiblePaths };
  const facts = { kind, label, failed, ...files, innerTools, command: command && "" };
  return { tool: source.tool, status: source.status, handle, fingerprint, inputTokens, resultTokens, facts };
}

function toContent(message: TrackedMessage, { time, isAutomatic, calls }: MessageRecord): Content {
  return {
    source: { ...placeholderFor(message), time, isAutomatic },
    calls: calls.map(({ tool, status, fingerprint, facts, handle, inputTokens, resultTokens }, position) => {
      const source = { providerId: "", tool, status, input: {}, result: "", attachments: [] };
      const description = {
        fingerprint,
        facts: { ...facts, ...NO_TEXT },
        attachmentDigests: [],
        lineCount: 1,
      };
      const call = new TrackedCall(callKey(message.id, position), message, source, false, "");
      return Object.assign(call, { handle, inputTokens, resultTokens, description });
    }),
  };
}
