/** A tool result of OpenCode 2 is a list of texts and files, or an error. To the kernel it is one text. */
import type { Call, Rewrite } from "../../kernel/index.ts";
import { roleOf } from "../../host-shared/facts/tool-names.ts";
import { isRecord, textOf } from "../../host-shared/json.ts";
import type { ToolResult } from "./api.ts";
import type { ToolContent } from "./stored.ts";

type Outcome = Pick<Call, "result" | "status" | "exitCode" | "attachments" | "isFixed">;

/** The shell tool's last item when a command fails. A request carries no other sign of that. */
const FAILURE_NOTE = /^(?:Exited with code (-?\d+)$|Timed out before completion|Killed by )/;

export function readResult(tool: string, result: ToolResult | undefined): Outcome {
  if (!result) return { result: "Tool result missing", status: "error", attachments: [], isFixed: true };
  const status = result.type === "error" ? "error" : "completed";
  const content = contentOf(result);
  if (!content) return { result: JSON.stringify(result.value) ?? "", status, attachments: [], isFixed: true };

  const texts = content.flatMap((item) => (item.type === "text" ? item.text : []));
  const failure = roleOf(tool) === "shell" && texts.length > 1 ? FAILURE_NOTE.exec(texts.at(-1) ?? "") : null;
  return {
    result: texts.join("\n"),
    status,
    exitCode: failure ? Number(failure[1] ?? 1) : undefined,
    attachments: content.flatMap((item) => (item.type === "file" ? item.uri : [])),
  };
}

export function rewriteResult(
  result: ToolResult,
  call: Call,
  { result: text, dropAttachments }: Rewrite,
): ToolResult {
  if (text === call.result && !dropAttachments) return result;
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
