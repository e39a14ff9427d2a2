import { textOf } from "../../../host-shared/index.ts";
import { isRecord } from "../../../kernel/index.ts";
import { numberOf, parseRow, rowOf, timeOf, type LogFormat, type Row } from "./format.ts";
import { isAllTagged, partsOf, reported, type Reply, type Transcript } from "./transcript.ts";

const PROJECT_INSTRUCTIONS = "# AGENTS.md instructions";

export const codex: LogFormat = {
  agent: "Codex",
  recognises: ({ type, payload }) =>
    isRecord(payload) && (type === "session_meta" || type === "response_item"),
  headerIn({ type, payload }) {
    if (type !== "session_meta") return undefined;
    const { id, cwd, source } = rowOf(payload);
    return { id: textOf(id), directory: textOf(cwd), isSubAgent: "subagent" in rowOf(source) };
  },
  readerFor(transcript) {
    const reader = new Reader(transcript);
    return (row) => reader.read(row);
  },
};

class Reader {
  private modelId = "";
  private latest: Reply | undefined;
  /** A response is a run of items, which its usage, a result or a prompt ends. */
  private isOpen = false;
  private totalTokens = 0;
  /** A compaction while this holds was the user's. */
  private hasRoom = false;

  constructor(private readonly transcript: Transcript) {}

  read(row: Row): void {
    const payload = rowOf(row.payload);
    switch (row.type) {
      case "turn_context":
        this.modelId = textOf(payload.model) || this.modelId;
        this.transcript.directory = textOf(payload.cwd) || undefined;
        return;
      case "response_item":
        return this.readItem(timeOf(row), payload);
      case "compacted":
        this.isOpen = false;
        return this.transcript.addSummary(textOf(payload.message), this.hasRoom);
      case "event_msg":
        if (payload.type === "token_count") this.readUsage(rowOf(payload.info));
        if (payload.type === "thread_rolled_back") this.transcript.undoPrompts(numberOf(payload.num_turns));
    }
  }

  private readItem(time: number, item: Row): void {
    const { transcript } = this;
    switch (item.type) {
      case "message":
        if (item.role === "assistant") return void this.reply().texts.push(...partsOf(item.content).texts);
        this.isOpen = false;
        return transcript.addUser(time, item.content, isAutomatic(item));
      case "reasoning":
        return void this.reply().reasoning.push(partsOf(item.summary).texts.join("\n"));
      case "function_call": {
        const input = parseRow(textOf(item.arguments)) ?? { input: item.arguments };
        return transcript.addCall(this.reply(), item.call_id, item.name, input);
      }
      case "custom_tool_call":
        return transcript.addCall(this.reply(), item.call_id, item.name, { input: item.input });
      case "local_shell_call":
        return transcript.addCall(this.reply(), item.call_id, "shell", rowOf(item.action));
      case "function_call_output":
      case "custom_tool_call_output":
        this.isOpen = false;
        return transcript.addResult(time, item.call_id, { content: item.output, isError: false });
    }
  }

  private reply(): Reply {
    if (!this.isOpen || !this.latest)
      this.latest = this.transcript.addReply({ providerId: "openai", modelId: this.modelId });
    this.isOpen = true;
    return this.latest;
  }

  /** Codex repeats the latest usage whenever it has news of a rate limit. */
  private readUsage(info: Row): void {
    const total = numberOf(rowOf(info.total_token_usage).total_tokens);
    const last = rowOf(info.last_token_usage);
    const cacheRead = numberOf(last.cached_input_tokens);
    const input = Math.max(0, numberOf(last.input_tokens) - cacheRead);
    const usage = reported({ input, cacheRead, cacheWrite: 0, output: numberOf(last.output_tokens) });
    if (!usage || total === this.totalTokens) return;
    this.totalTokens = total;
    this.hasRoom = input + cacheRead < numberOf(info.model_context_window) / 2;
    this.isOpen = false;
    if (this.latest) this.latest.usage ??= usage;
  }
}

function isAutomatic({ role, content }: Row): boolean {
  const opening = partsOf(content).texts[0] ?? "";
  return role !== "user" || opening.startsWith(PROJECT_INSTRUCTIONS) || isAllTagged(content);
}
