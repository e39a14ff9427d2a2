/** A tool result of OpenCode 2 is a list of texts and files, or an error. To the kernel it is one text. */
import type { Call, Rewrite } from "../../kernel/index.ts";
import type { HostCall } from "../../host-shared/facts/describe.ts";
import { roleOf } from "../../host-shared/facts/tool-names.ts";
import { isRecord, textOf } from "../../host-shared/json.ts";
import { append, NONE } from "../../host-shared/messages.ts";
import type { CallPart, ToolResult } from "./api.ts";
import type { ToolContent } from "./stored.ts";

/** The shell tool's last item when a command fails. A request carries no other sign of that. */
const FAILURE_NOTE = /^(?:Exited with code (-?\d+)$|Timed out before completion|Killed by )/;

export function readCall(
  { id, name, input, providerExecuted }: CallPart,
  outcome: ToolResult | undefined,
  innerCalls?: Call["innerCalls"],
): HostCall {
  const content = outcome && contentOf(outcome);
  let result: string | undefined;
  let note = "";
  let attachments: string[] = NONE;
  for (const item of content ?? NONE) {
    if (item.type === "file") attachments = append(attachments, item.uri);
    else if (item.type === "text")
      result = result === undefined ? item.text : `${result}\n${(note = item.text)}`;
  }
  if (!content) result = outcome ? JSON.stringify(outcome.value) : "Tool result missing";
  const failure = note && roleOf(name) === "shell" ? FAILURE_NOTE.exec(note) : null;
  return {
    providerId: id,
    tool: name,
    numbersLines: true,
    input: isRecord(input) ? input : {},
    result: result ?? "",
    status: !outcome || outcome.type === "error" ? "error" : "completed",
    exitCode: failure ? Number(failure[1] ?? 1) : undefined,
    attachments,
    isFixed: !content || Boolean(providerExecuted),
    innerCalls,
  };
}

export function rewriteResult(
  result: ToolResult,
  call: Call,
  { result: text, dropAttachments }: Rewrite,
): ToolResult {
  if (text === call.result && !dropAttachments) return result;
  if (result.type === "text") return { type: "text", value: text };
  const kept = (contentOf(result) ?? []).filter(
    ({ type }) => type !== "text" && !(dropAttachments && type === "file"),
  );
  if (result.type === "error" && isRecord(result.value) && isRecord(result.value.error)) {
    return { type: "error", value: { error: { ...result.value.error, message: text }, content: kept } };
  }
  if (kept.length === 0) return { type: "text", value: text };
  return { type: "content", value: [{ type: "text", text }, ...kept] };
}

/** Undefined for a shape that we could not write back. */
function contentOf(result: ToolResult): readonly ToolContent[] | undefined {
  if (result.type === "text") return [{ type: "text", text: result.value }];
  if (result.type === "content") return result.value;
  const { type, value } = result;
  if (type !== "error" || !isRecord(value) || !isRecord(value.error)) return undefined;
  const partialOutput = Array.isArray(value.content) ? (value.content as ToolContent[]) : [];
  return [{ type: "text", text: textOf(value.error.message) }, ...partialOutput];
}
