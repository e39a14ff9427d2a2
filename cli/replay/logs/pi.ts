import { textOf } from "../../../host-shared/index.ts";
import { blocksOf, numberOf, rowOf, timeOf, type LogFormat, type Row } from "./format.ts";
import { reported, type Transcript } from "./transcript.ts";

const EXIT_CODE = /Command exited with code (\d+)$/;
/** pi does not send such a reply again. */
const FAILED = ["error", "aborted"];
const ROOT = null;

export const pi: LogFormat = {
  agent: "pi",
  recognises: (row) => row.type === "session" && "cwd" in row,
  headerIn: ({ type, id, cwd }) =>
    type === "session" ? { id: textOf(id), directory: textOf(cwd), isSubAgent: false } : undefined,
  readerFor(transcript) {
    transcript.mark(ROOT);
    return (row) => {
      // The first format has no ids, and so no branches.
      if ("parentId" in row) transcript.goBackTo(row.parentId);
      readEntry(transcript, row);
      if (typeof row.id === "string") transcript.mark(row.id);
    };
  },
};

function readEntry(transcript: Transcript, row: Row): void {
  const time = timeOf(row);
  switch (row.type) {
    case "message":
      return readMessage(transcript, time, rowOf(row.message));
    case "compaction":
      return transcript.addSummary(textOf(row.summary), false);
    case "branch_summary":
      return transcript.addUser(time, row.summary, true);
    case "custom_message":
      return transcript.addUser(time, row.content, true);
    case "session_info":
      transcript.title = textOf(row.name);
  }
}

function readMessage(transcript: Transcript, time: number, message: Row): void {
  const { role, content } = message;
  switch (role) {
    case "user":
    case "custom":
      return transcript.addUser(time, content, role === "custom");
    case "bashExecution":
      if (message.excludeFromContext) return;
      return transcript.addUser(time, `${textOf(message.command)}\n${textOf(message.output)}`, true);
    case "toolResult": {
      const result = { content, isError: message.isError === true, exitCodePattern: EXIT_CODE };
      return transcript.addResult(time, message.toolCallId, result);
    }
    case "assistant":
      if (!FAILED.includes(textOf(message.stopReason))) readReply(transcript, message);
  }
}

function readReply(transcript: Transcript, message: Row): void {
  const model = { providerId: textOf(message.provider), modelId: textOf(message.model) };
  const reply = transcript.addReply(model, timeOf(message));
  const { input, cacheRead, cacheWrite, output } = rowOf(message.usage);
  reply.usage = reported({
    input: numberOf(input),
    cacheRead: numberOf(cacheRead),
    cacheWrite: numberOf(cacheWrite),
    output: numberOf(output),
  });
  for (const block of blocksOf(message.content)) {
    if (block.type === "text" && block.text) reply.texts.push(textOf(block.text));
    if (block.type === "thinking") reply.reasoning.push(textOf(block.thinking));
    if (block.type === "toolCall") transcript.addCall(reply, block.id, block.name, rowOf(block.arguments));
  }
}
