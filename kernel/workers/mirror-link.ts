import { randomUUID } from "node:crypto";
import { shownAfter, type Edit } from "../edits/edit.ts";
import { addUpTokens, type TrackedCall, type TrackedMessage } from "../conversation/tracked.ts";
import type { Shown } from "../strategy-api.ts";
import type { Affinity, Pool } from "./pool.ts";
import type { MessageTokens, MirroredMessage, ProposeTask, Tasks } from "./protocol.ts";

/** Copying this much to a worker holds the event loop for about a millisecond. */
const CHARACTERS_PER_TASK = 200_000;
/** A strategy's timeout is granted once more for this much text that it has not seen before. */
const CHARACTERS_PER_TIMEOUT = 1_000_000;

export interface Question extends Pick<ProposeTask, "strategies" | "moment" | "fresh" | "canFold"> {
  readonly timeoutMs: number;
  readonly editOf: (call: TrackedCall) => Edit | undefined;
  readonly isFolded: (message: TrackedMessage) => boolean;
}

/** A message that the worker holds, and the edit that it knows for each of its calls. */
interface Copy {
  readonly message: TrackedMessage;
  readonly edits: (Edit | undefined)[];
  isFolded: boolean;
}

/** Keeps a worker's copy of one session's history current, by sending only what changed. */
export class MirrorLink {
  private readonly id = randomUUID();
  private readonly affinity: Affinity = {};
  private revision = 0;
  private mirrored: Copy[] = [];
  private unseenCharacters = 0;

  constructor(private readonly pool: Pick<Pool, "run">) {}

  /** Sends the messages that the worker lacks, and fills in their token counts. */
  async update(messages: readonly TrackedMessage[]): Promise<void> {
    let keep = 0;
    while (keep < messages.length && this.mirrored[keep]?.message === messages[keep]) keep++;
    while (keep < messages.length || keep < this.mirrored.length) {
      const batch = nextBatch(messages, keep);
      const { id, revision, affinity } = this;
      const task = { id, revision, keep, append: batch.map(toMirrored) };
      const counts = await this.pool.run("mirror", task, { affinity });
      if (counts === "lost") this.startOver();
      else this.acknowledge(keep, batch, counts);
      keep = this.mirrored.length;
    }
  }

  /** Runs strategies on the history of the last `update`. After `"lost"` or a rejection, update again. */
  async propose({ editOf, isFolded, timeoutMs, ...question }: Question): Promise<Tasks["propose"]["output"]> {
    const { id, revision, affinity } = this;
    const folded = this.mirrored
      .filter((copy) => copy.isFolded !== isFolded(copy.message))
      .map((copy) => [copy.message.source.id, (copy.isFolded = !copy.isFolded)] as const);
    const task = { id, revision, folded, shown: this.changedLooks(editOf), ...question };
    const allowance = timeoutMs * (1 + Math.floor(this.unseenCharacters / CHARACTERS_PER_TIMEOUT));
    this.unseenCharacters = 0;
    try {
      const outcomes = await this.pool.run("propose", task, { affinity, timeoutMs: allowance });
      if (outcomes === "lost") this.startOver();
      return outcomes;
    } catch (error) {
      this.startOver();
      throw error;
    }
  }

  private changedLooks(editOf: Question["editOf"]): [string, Shown][] {
    const looks: [string, Shown][] = [];
    for (const {
      message: { calls },
      edits,
    } of this.mirrored) {
      for (let position = 0; position < calls.length; position++) {
        const call = calls[position]!;
        const edit = editOf(call);
        if (edit === edits[position]) continue;
        edits[position] = edit;
        looks.push([call.key, shownAfter(edit, call.resultTokens)]);
      }
    }
    return looks;
  }

  private acknowledge(
    keep: number,
    batch: readonly TrackedMessage[],
    counts: readonly MessageTokens[],
  ): void {
    this.revision++;
    this.mirrored.length = keep;
    for (const [index, message] of batch.entries()) {
      this.mirrored.push({ message, edits: [], isFolded: false });
      this.unseenCharacters += message.characters;
      fillInTokens(message, counts[index]!);
    }
  }

  private startOver(): void {
    this.mirrored = [];
    this.unseenCharacters = 0;
  }
}

function nextBatch(messages: readonly TrackedMessage[], start: number): TrackedMessage[] {
  let end = start;
  for (let characters = 0; end < messages.length && characters < CHARACTERS_PER_TASK; end++) {
    // Short messages cost more to copy than their text suggests.
    characters += messages[end]!.characters + 1000;
  }
  return messages.slice(start, end);
}

function withinLimits(message: TrackedMessage): TrackedCall[] {
  return message.calls.filter((call) => !call.isOversize);
}

function toMirrored(message: TrackedMessage): MirroredMessage {
  const { id, role, texts, reasoning, attachments } = message.source;
  const calls = withinLimits(message);
  return {
    id,
    steps: message.steps,
    userTurns: message.userTurns,
    role,
    texts,
    reasoning,
    attachments,
    calls: calls.map(({ key, handle, source, facts, attachmentDigests }) => ({
      id: key,
      handle,
      tool: source.tool,
      input: JSON.stringify(source.input),
      status: source.status,
      text: source.result,
      facts,
      attachments: attachmentDigests,
    })),
    tokens: message.isCounted
      ? {
          text: message.textTokens,
          reasoning: message.reasoningTokens,
          calls: calls.map((call) => ({ input: call.inputTokens, result: call.resultTokens })),
        }
      : undefined,
  };
}

function fillInTokens(message: TrackedMessage, tokens: MessageTokens): void {
  // A late scan may have been sent it without its text.
  if (message.isReleased) return;
  message.isCounted = true;
  message.textTokens = tokens.text;
  message.reasoningTokens = tokens.reasoning;
  for (const [position, call] of withinLimits(message).entries()) {
    call.inputTokens = tokens.calls[position]!.input;
    call.resultTokens = tokens.calls[position]!.result;
  }
  addUpTokens(message);
}
