/** A tool result of pi's is a list of texts and images. To the kernel it is one text. */
import { roleOf } from "../host-shared/facts/tool-names.ts";
import { isRecord } from "../host-shared/json.ts";
import { append, mimeOf, NONE } from "../host-shared/messages.ts";
import type { Call, Rewrite } from "../kernel/index.ts";
import type { CallBlock, Content, Result } from "./api.ts";

/** pi marks a failing command as an error, like a tool that threw. Only this line tells them apart. */
const EXIT_NOTE = /(?:^|\n)Command exited with code (-?\d+)$/;
/** What pi sends for a call that never finished. */
const MISSING: Content = [{ type: "text", text: "No result provided" }];

export function readCall({ id, name, arguments: input }: CallBlock, outcome: Result | undefined): Call {
  let result: string | undefined;
  let attachments: string[] = NONE;
  for (const item of outcome?.content ?? MISSING) {
    if (item.type === "text") result = result === undefined ? item.text : `${result}\n${item.text}`;
    else attachments = append(attachments, `data:${item.mimeType};base64,${item.data}`);
  }
  result ??= "";
  const isError = outcome?.isError ?? true;
  const exit = isError && roleOf(name) === "shell" ? EXIT_NOTE.exec(result.slice(-50)) : null;
  return {
    providerId: id,
    tool: name,
    input: isRecord(input) ? input : {},
    result,
    status: isError && !exit ? "error" : "completed",
    exitCode: exit ? Number(exit[1]) : undefined,
    attachments,
    isFixed: !outcome,
    innerCalls: outcome?.nestedCalls?.calls.map((each) => ({ tool: each.name, input: each.arguments ?? {} })),
  };
}

export function rewriteResult(source: Result, { result: text, dropAttachments }: Rewrite): Result {
  const images = dropAttachments ? [] : source.content.filter(({ type }) => type === "image");
  return { ...source, content: [{ type: "text", text }, ...images] };
}

export function toContent(text: string, attachments: readonly string[]): Content {
  const toImage = (url: string): Content[number] => ({
    type: "image",
    mimeType: mimeOf(url),
    data: url.slice(url.indexOf(",") + 1),
  });
  return [{ type: "text", text }, ...attachments.map(toImage)];
}
