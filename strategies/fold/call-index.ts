/** One line per folded call, with its handle and how it ended. Older lines say less, and the oldest go. */
import type { DigestSection, ToolCall } from "../../kernel/strategy-api.ts";
import { diagnosticsOf, verdictOf } from "../support/diagnostics.ts";
import { memoize } from "../support/memoize.ts";
import { outlineOf } from "../support/outline.ts";

/** Of the index. Outlines go to the newest lines first. */
const OUTLINES_SHARE = 0.5;
/** A result as short as this stands in its line. */
const SHORT_RESULT = 120;

/** `shown` are the files whose text the digest has, and which so need no outline. */
export function callIndex(
  calls: readonly ToolCall[],
  shown: ReadonlySet<string>,
  characters: number,
): DigestSection[] {
  const lines: string[] = [];
  const changed = new Set<string>();
  const outlined = new Set<string>();
  let room = characters;
  let roomForOutlines = OUTLINES_SHARE * characters;
  for (const call of calls.toReversed()) {
    const { reads, changes, failed, label } = call.facts;
    let line = lineOf(call);
    const isShown = reads.length > 0 && reads.every(({ path }) => shown.has(path));
    let outline =
      isShown || changes.length > 0 || outlined.has(label) || isShort(call) ? "" : outlineOf(call);
    // Line numbers from before an edit would mislead.
    if (reads.some(({ path }) => changed.has(path)))
      outline = outline.replace(/:\d+(?=,|$)/g, "").replace(/^outline/, "outline before the edits");
    if (outline !== "" && outline.length <= roomForOutlines) {
      line += `; ${outline}`;
      roomForOutlines -= outline.length;
      outlined.add(label);
    }
    if ((room -= line.length + 3) < 0) break;
    lines.push(line);
    if (!failed || call.facts.kind === "command") for (const path of changes) changed.add(path);
  }
  const title =
    lines.length < calls.length
      ? "The latest calls, oldest first. recall has the others too"
      : "The calls, oldest first";
  return lines.length > 0 ? [{ title, text: lines.reverse().join("\n") }] : [];
}

const lineOf = memoize((call: ToolCall): string => {
  const outcome = outcomeOf(call).replace(/\s+/g, " ").trim();
  const status = call.facts.failed ? "failed" : "";
  return [`#${call.handle} ${call.facts.label}`, [status, outcome].filter(Boolean).join(": ")]
    .filter(Boolean)
    .join(" → ");
});

function outcomeOf(call: ToolCall): string {
  const { kind, failed } = call.facts;
  if (!failed && (kind === "write" || kind === "edit" || kind === "read")) return "";
  if (isShort(call)) return call.text;
  const diagnostic = call.lines[diagnosticsOf(call)[0]?.start ?? -1] ?? "";
  return verdictOf(call) || (diagnostic.length <= 2 * SHORT_RESULT ? diagnostic : "");
}

function isShort({ text }: ToolCall): boolean {
  return text.length <= SHORT_RESULT && !text.includes("\x1b");
}
