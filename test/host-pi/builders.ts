/** Messages as pi hands them to an extension. */
import type { Call } from "../../kernel/index.ts";
import type { Stored } from "../conformance/driver.ts";

export const PROVIDER = "anthropic";
export const asText = (text: string) => ({ type: "text", text });

export function toImage(url: string) {
  const [, mimeType, data] = /^data:(.*?);base64,(.*)$/s.exec(url)!;
  return { type: "image", mimeType, data };
}

function toResult(
  { tool, result, status, exitCode, attachments }: Call,
  toolCallId: string,
  timestamp: number,
) {
  const text = exitCode ? `${result}\n\nCommand exited with code ${exitCode}` : result;
  const content = [asText(text), ...attachments.map(toImage)];
  const isError = status === "error" || Boolean(exitCode);
  return { role: "toolResult", toolCallId, toolName: tool, content, isError, timestamp };
}

export function toMessages({
  role,
  time: timestamp,
  model,
  text,
  thinking,
  calls,
  usage,
}: Omit<Stored, "id">): any[] {
  if (role === "user") return [{ role, content: [asText(text!)], timestamp }];
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = usage ?? {};
  const reply = {
    role,
    provider: PROVIDER,
    model,
    timestamp,
    stopReason: calls.length > 0 ? "toolUse" : "stop",
    usage: { input, cacheRead, cacheWrite, output, totalTokens: input + cacheRead + cacheWrite + output },
    content: [
      ...(thinking ? [{ type: "thinking", thinking }] : []),
      ...(text ? [asText(text)] : []),
      // Some providers give every call the same id.
      ...calls.map(({ tool: name, input }) => ({ type: "toolCall", id: "call", name, arguments: input })),
    ],
  };
  return [reply, ...calls.map((each) => toResult(each, "call", timestamp + 1))];
}
