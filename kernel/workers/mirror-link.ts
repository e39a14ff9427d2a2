import { randomUUID } from "node:crypto";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { shownAfter, type Edit } from "../edits/edit.ts";
import type { Shown } from "../strategy-api.ts";
import { sum } from "../support/sum.ts";
import type { Affinity, Pool } from "./pool.ts";
import type { MirroredMessage, MirrorTask, ProposeTask, Tasks } from "./protocol.ts";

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
  private counting: Promise<void> | undefined;

  constructor(private readonly pool: Pick<Pool, "run">) {}

  /** Fills in the token counts that the messages lack. Its first task goes out before it returns. */
  async count(messages: readonly TrackedMessage[]): Promise<void> {
    while ((messages = messages.filter(({ isCounted, isReleased }) => !isCounted && !isReleased)).length > 0)
      await (this.counting ??= this.countBatch(nextBatch(messages, 0)).finally(
        () => (this.counting = undefined),
      ));
  }

  /** Runs strategies on counted messages. After `"lost"` or a rejection, the next call sends them all again. */
  async propose(
    messages: readonly TrackedMessage[],
    question: Question,
  ): Promise<Tasks["propose"]["output"]> {
    const outcomes = await this.ask(messages, question).catch((error: unknown) => {
      this.mirrored = [];
      throw error;
    });
    if (outcomes === "lost") this.mirrored = [];
    return outcomes;
  }

  private async countBatch(batch: readonly TrackedMessage[]): Promise<void> {
    const texts = batch.flatMap((message) => message.texts);
    const counts = await this.pool.run("count", texts, { affinity: this.affinity });
    let next = 0;
    for (const message of batch) message.takeCounts(() => counts[next++]!);
  }

  private async ask(
    messages: readonly TrackedMessage[],
    { editOf, isFolded, timeoutMs, ...question }: Question,
  ): Promise<Tasks["propose"]["output"]> {
    const { affinity } = this;
    let keep = 0;
    while (keep < messages.length && this.mirrored[keep]?.message === messages[keep]) keep++;
    const unseen = sum(messages.slice(keep), ({ characters }) => characters);
    let update = this.extend(messages, keep);
    while (this.mirrored.length < messages.length) {
      if ((await this.pool.run("mirror", update, { affinity })) === "lost") return "lost";
      update = this.extend(messages, this.mirrored.length);
    }

    const folded = this.mirrored
      .filter((copy) => copy.isFolded !== isFolded(copy.message))
      .map((copy) => [copy.message.id, (copy.isFolded = !copy.isFolded)] as const);
    const task = { ...update, ...question, folded, shown: this.changedLooks(editOf) };
    const allowance = timeoutMs * (1 + Math.floor(unseen / CHARACTERS_PER_TIMEOUT));
    return this.pool.run("propose", task, { affinity, timeoutMs: allowance });
  }

  /** The task that sends the next messages. From here on they count as sent. */
  private extend(messages: readonly TrackedMessage[], keep: number): MirrorTask {
    const batch = nextBatch(messages, keep);
    this.mirrored.length = keep;
    for (const message of batch) this.mirrored.push({ message, edits: [], isFolded: false });
    return { id: this.id, revision: this.revision++, keep, append: batch.map(toMirrored) };
  }

  private changedLooks(editOf: Question["editOf"]): [string, Shown][] {
    const looks: [string, Shown][] = [];
    for (const { message, edits } of this.mirrored) {
      for (let position = 0; position < message.calls.length; position++) {
        const call = message.calls[position]!;
        const edit = editOf(call);
        if (edit === edits[position]) continue;
        edits[position] = edit;
        looks.push([call.key, shownAfter(edit, call.resultTokens)]);
      }
    }
    return looks;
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

export function toMirrored(message: TrackedMessage): MirroredMessage {
  const { source, index, steps, textTokens, reasoningTokens } = message;
  return {
    id: source.id,
    role: source.role,
    texts: source.texts,
    steps,
    userTurns: index + 1 - steps,
    wordTokens: textTokens + reasoningTokens,
    calls: message.scannedCalls.map((call) => ({
      id: call.key,
      handle: call.handle,
      tool: call.source.tool,
      input: JSON.stringify(call.source.input),
      status: call.source.status,
      text: call.source.result,
      facts: call.facts,
      attachments: call.attachmentDigests,
      tokens: call.resultTokens,
      inputTokens: call.inputTokens,
    })),
  };
}
