import { createHash } from "node:crypto";
import { textOf, type RecordedMessage } from "../../../host-shared/index.ts";
import { inputOf, type Call, type ModelName, type Usage } from "../../../kernel/index.ts";
import { blocksOf, type Row } from "./format.ts";

const INTERRUPTED = "[Tool execution was interrupted]";
const ATTACHMENT_BLOCK = /image|document|file/;
const TITLE_CHARACTERS = 80;

type Mutable<Fields> = { -readonly [Name in keyof Fields]: Fields[Name] };

export interface Reply extends Mutable<RecordedMessage> {
  texts: string[];
  reasoning: string[];
  calls: Call[];
}

/** Where a branch of the conversation ends. */
interface Tip {
  readonly message: RecordedMessage;
  readonly before: Tip | undefined;
}

export interface Result {
  readonly content: unknown;
  readonly isError: boolean;
  /** Finds the exit code in an error that only says that a command failed. */
  readonly exitCodePattern?: RegExp | undefined;
}

/** Collects the messages of a log. A log keeps what the user has undone, so they form a tree. */
export class Transcript {
  /** The agent's own name for the session, if it has one. */
  title = "";
  /** Where the calls that follow run. */
  directory: string | undefined;
  private tip: Tip | undefined;
  private readonly marks = new Map<unknown, Tip | undefined>();
  /** A list for each id, since ids can repeat. */
  private readonly unanswered = new Map<unknown, Mutable<Call>[]>();
  private size = 0;
  private latestInput = 0;

  /** Names the present end of the conversation, so that a later row can go on from there. */
  mark(id: unknown): void {
    this.marks.set(id, this.tip);
  }

  /** Does nothing if the mark is unknown, as when its line was damaged. */
  goBackTo(id: unknown): void {
    if (this.marks.has(id)) this.tip = this.marks.get(id);
  }

  undoPrompts(count: number): void {
    for (let left = count; left > 0 && this.tip; this.tip = this.tip.before) {
      if (isPrompt(this.tip.message)) left--;
    }
  }

  addUser(time: number, content: unknown, isAutomatic: boolean): void {
    const { texts, attachments } = partsOf(content);
    if (texts.length + attachments.length === 0) return;
    this.latestInput = time || this.latestInput;
    this.add({ ...this.blank("user"), texts, attachments: attachments.length, isAutomatic });
  }

  addSummary(text: string, isManual: boolean): void {
    this.add({ ...this.blank("user"), texts: [text], isSummary: true, isManual });
  }

  /** Most logs date a reply by its end. Its request began when the latest prompt or result was there. */
  addReply(model: ModelName, began = 0): Reply {
    const reply = { ...this.blank("assistant"), time: began || this.latestInput, model };
    this.add(reply);
    return reply;
  }

  addCall(reply: Reply, id: unknown, tool: unknown, input: Row): void {
    const call = {
      providerId: textOf(id),
      tool: textOf(tool),
      input,
      result: INTERRUPTED,
      status: "error" as const,
      attachments: [],
      directory: this.directory,
    };
    reply.calls.push(call);
    this.unanswered.set(id, [...(this.unanswered.get(id) ?? []), call]);
  }

  addResult(time: number, id: unknown, { content, isError, exitCodePattern }: Result): void {
    this.latestInput = time || this.latestInput;
    const call = this.unanswered.get(id)?.shift();
    if (!call) return;
    const { texts, attachments } = partsOf(content);
    call.result = texts.join("\n");
    call.attachments = attachments.map(digestOf);
    const exitCode = isError ? exitCodePattern?.exec(call.result)?.[1] : undefined;
    if (exitCode !== undefined) call.exitCode = Number(exitCode);
    call.status = isError && exitCode === undefined ? "error" : "completed";
  }

  /** The branch that was written last, without the replies of which nothing would be sent again. */
  messages(): RecordedMessage[] {
    const messages: RecordedMessage[] = [];
    for (let at = this.tip; at; at = at.before) messages.push(at.message);
    return messages
      .reverse()
      .filter(
        ({ role, texts, reasoning, calls }) =>
          role === "user" || texts.length + reasoning.length + calls.length > 0,
      );
  }

  private blank(role: RecordedMessage["role"]): Reply {
    const id = `message-${++this.size}`;
    return { id, role, time: this.latestInput, texts: [], reasoning: [], attachments: 0, calls: [] };
  }

  private add(message: RecordedMessage): void {
    this.tip = { message, before: this.tip };
  }
}

export function isPrompt({ role, isAutomatic, isSummary }: RecordedMessage): boolean {
  return role === "user" && !isAutomatic && !isSummary;
}

/** For a session without a name: how its first prompt starts. */
export function openingWords(messages: readonly RecordedMessage[]): string {
  const text = messages.find(isPrompt)?.texts.at(-1)?.trim() ?? "";
  return text.slice(0, TITLE_CHARACTERS).split("\n")[0]!.toWellFormed();
}

/** Agents put what they say in the user's name inside a tag, such as `<environment_context>`. */
export function isAllTagged(content: unknown): boolean {
  const { texts } = partsOf(content);
  return (
    texts.length > 0 &&
    texts.every((text) => /^\s*<[a-z][\w -]*>/.test(text) && /<\/[\w -]+>$/.test(text.trimEnd()))
  );
}

/** A request that was cut off reports zeros. */
export function reported(usage: Usage): Usage | undefined {
  return inputOf(usage) > 0 ? usage : undefined;
}

export function partsOf(content: unknown): { texts: string[]; attachments: Row[] } {
  const blocks = blocksOf(content);
  return {
    texts: blocks.map(({ text }) => textOf(text)).filter(Boolean),
    attachments: blocks.filter(({ type }) => ATTACHMENT_BLOCK.test(textOf(type))),
  };
}

/** Enough to tell two images apart. Their data can be most of a log. */
function digestOf(attachment: Row): string {
  return createHash("sha256").update(JSON.stringify(attachment)).digest("hex");
}
