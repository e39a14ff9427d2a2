import { textOf } from "../../../host-shared/index.ts";
import { inputOf, type Usage } from "../../../kernel/index.ts";
import { blocksOf, numberOf, rowOf, timeOf, type Header, type LogFormat, type Row } from "./format.ts";
import { isAllTagged, partsOf, reported, type Reply, type Transcript } from "./transcript.ts";

const EXIT_CODE = /^(?:Error: )?Exit code (\d+)/;
const INTERRUPTION = "[Request interrupted by user";
/** A slash command that prompts the model. One that Claude Code answers itself starts with its name. */
const PROMPT_COMMAND =
  /^<command-message>[^<]*<\/command-message>\s*<command-name>([^<]*)<\/command-name>\s*(?:<command-args>(.*)<\/command-args>)?/s;
/** Claude Code's own words in the assistant's place, such as an error. */
const NO_MODEL = "<synthetic>";
/** Some logs hold nothing but rows like these. */
const KEYS_OF_ITS_OWN = ["parentUuid", "leafUuid", "isSnapshotUpdate"];

export const claudeCode: LogFormat = {
  agent: "Claude Code",
  recognises: (row) => KEYS_OF_ITS_OWN.some((key) => key in row),
  headerIn,
  readerFor(transcript) {
    const reader = new Reader(transcript);
    return (row) => reader.read(row);
  },
};

function headerIn({ sessionId, agentId, cwd, isSidechain }: Row): Header | undefined {
  if (typeof cwd !== "string") return undefined;
  return { id: textOf(agentId) || textOf(sessionId), directory: cwd, isSubAgent: isSidechain === true };
}

class Reader {
  private readonly seen = new Set<string>();
  private isSubAgent: boolean | undefined;
  private isManualCompaction = false;
  /** One response is written as a row for each of its blocks. */
  private latest: { readonly id: unknown; readonly reply: Reply } | undefined;

  constructor(private readonly transcript: Transcript) {}

  read(row: Row): void {
    const { transcript } = this;
    transcript.title = textOf(row.customTitle) || transcript.title || textOf(row.aiTitle);
    this.isSubAgent ??= headerIn(row)?.isSubAgent;
    if (typeof row.uuid !== "string" || (row.isSidechain && !this.isSubAgent)) return;
    // A resumed session repeats rows. The time tells them from rows whose ids were redacted.
    const key = `${row.uuid} ${textOf(row.timestamp)}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);

    transcript.directory = textOf(row.cwd) || transcript.directory;
    // Parallel calls branch too, but only the user goes back.
    if (!isPartOfStep(row)) transcript.goBackTo(row.parentUuid);
    if (row.subtype === "compact_boundary")
      this.isManualCompaction = rowOf(row.compactMetadata).trigger === "manual";
    if (row.type === "assistant") this.readAssistant(rowOf(row.message));
    if (row.type === "user") this.readUser(row, rowOf(row.message).content);
    transcript.mark(row.uuid);
  }

  private readUser(row: Row, content: unknown): void {
    const { transcript } = this;
    const time = timeOf(row);
    const { texts } = partsOf(content);
    if (row.isCompactSummary) return transcript.addSummary(texts.join("\n"), this.isManualCompaction);
    const command = PROMPT_COMMAND.exec(texts[0] ?? "");
    if (command) return transcript.addUser(time, command.slice(1).join(" ").trim(), false);
    const results = blocksOf(content).filter(isResult);
    for (const { tool_use_id: id, content, is_error: isError } of results) {
      transcript.addResult(time, id, { content, isError: isError === true, exitCodePattern: EXIT_CODE });
    }
    const isAutomatic =
      Boolean(row.isMeta) || results.length > 0 || isAllTagged(content) || texts[0]?.startsWith(INTERRUPTION);
    transcript.addUser(time, content, isAutomatic ?? false);
  }

  private readAssistant(message: Row): void {
    if (message.model === NO_MODEL) return;
    const usage = usageIn(rowOf(message.usage));
    const reply = this.replyFor(message, usage);
    if (usage && usage.output >= (reply.usage?.output ?? 0)) reply.usage = usage;
    for (const block of blocksOf(message.content)) {
      if (block.type === "text" && block.text) reply.texts.push(textOf(block.text));
      if (textOf(block.type).endsWith("thinking")) reply.reasoning.push(textOf(block.thinking));
      if (block.type === "tool_use") this.transcript.addCall(reply, block.id, block.name, rowOf(block.input));
    }
  }

  /** The size of the request tells two responses apart where their ids were redacted. */
  private replyFor({ id, model }: Row, usage: Usage | undefined): Reply {
    const before = this.latest?.reply.usage;
    const isOtherSize = usage && before && inputOf(usage) !== inputOf(before);
    if (!this.latest || this.latest.id !== id || (isOtherSize && !textOf(id).startsWith("msg_"))) {
      this.latest = {
        id,
        reply: this.transcript.addReply({ providerId: "anthropic", modelId: textOf(model) }),
      };
    }
    return this.latest.reply;
  }
}

function isResult({ type }: Row): boolean {
  return type === "tool_result";
}

function isPartOfStep({ type, isMeta, message }: Row): boolean {
  return type !== "user" || Boolean(isMeta) || blocksOf(rowOf(message).content).some(isResult);
}

function usageIn(usage: Row): Usage | undefined {
  return reported({
    input: numberOf(usage.input_tokens),
    cacheRead: numberOf(usage.cache_read_input_tokens),
    cacheWrite: numberOf(usage.cache_creation_input_tokens),
    output: numberOf(usage.output_tokens),
  });
}
