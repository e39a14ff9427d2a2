import { parseHandles } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import { storedEdit, type Draft } from "../edits/draft.ts";
import { isPruned, mainChangeOf, omittedArguments } from "../edits/edit.ts";
import { QUOTE } from "../edits/notes.ts";
import { render } from "../edits/render.ts";
import type { Decisions } from "../pipeline/evaluate/evaluate.ts";
import type { Request } from "../pipeline/read.ts";
import type { Session } from "../session.ts";

/** One call as the next request holds it, beside its original. */
export interface CallReport {
  readonly handle: number;
  readonly label: string;
  /** `absent`: a compaction or an undo has taken it out of the history. */
  readonly state: "whole" | "shortened" | "pruned" | "folded" | "absent";
  readonly reason?: string | undefined;
  /** True when the latest request still held it otherwise. */
  readonly isPending: boolean;
  /** Why it may not be pruned, if it may not. */
  readonly protection?: string | undefined;
  readonly input: Readonly<Record<string, unknown>>;
  readonly omittedArguments: readonly string[];
  readonly original: string;
  readonly attachments: number;
  /** The result as it is sent or, once folded, the lines that stand for it. */
  readonly sent: string | undefined;
}

type Look = Pick<CallReport, "state" | "reason" | "sent" | "omittedArguments">;

/** Rejects with a message for the user. */
export async function callReport(
  request: Request,
  { after: { draft } }: Decisions,
  session: Session,
  id: string,
): Promise<CallReport> {
  const { first: handle, last } = parseHandles(id) ?? {};
  if (handle === undefined || handle !== last) throw new Error("Name one call, as in 17, or the digest.");
  const stored = request.ledger.callsByHandle[handle];
  if (!stored) throw new Error(`There is no call #${handle}.`);
  const original = await session.archive.findCall(stored);
  if (!original) throw new Error(`The history no longer holds #${handle}.`);

  const call = request.history.call(stored.key);
  // It has no text while it is unpacked, and is about to come back if it has been restored.
  if (call?.message.isReleased) call.source = original;
  const look: Look = call ? lookOf(draft, call) : { state: "absent", sent: undefined, omittedArguments: [] };
  const hasChanged = (each: TrackedCall): boolean =>
    draft.isFolded(each.message) !== (request.layout.foldOf(each.message) !== undefined) ||
    draft.changesOf(each).length !== (storedEdit(each)?.changes.length ?? 0) ||
    draft.changesOf(each).at(-1) !== storedEdit(each)?.changes.at(-1);
  return {
    handle,
    label: (call?.facts ?? session.describe(original)).label,
    ...look,
    isPending: call !== undefined && hasChanged(call),
    protection: call && request.protection(call, { action: look.state === "folded" ? "stay" : "remove" }),
    input: original.input,
    original: original.result,
    attachments: original.attachments.length,
  };
}

/** The notes of the next request that say more than which steps are folded. */
export function digestsOf({ after: { draft } }: Decisions): string[] {
  return [...draft.layout.notes.values()].filter((text) => text.includes("\n"));
}

function lookOf(draft: Draft, call: TrackedCall): Look {
  const fold = draft.layout.foldOf(call.message);
  if (fold)
    return { state: "folded", reason: fold.reason, sent: linesFor(draft, call), omittedArguments: [] };
  const edit = draft.editOf(call);
  const changes = draft.changesOf(call);
  return {
    state: changes.length === 0 ? "whole" : isPruned(changes) ? "pruned" : "shortened",
    reason: changes.length > 0 ? mainChangeOf(changes).reason : undefined,
    sent: edit ? render(edit, call).result : call.source.result,
    omittedArguments: omittedArguments(changes),
  };
}

/** The line that marks its run, and those of a digest that start with its handle. */
function linesFor({ layout }: Draft, { message, handle }: TrackedCall): string {
  const lines = [...layout.notes]
    .filter(([{ index }]) => index >= message.index)
    .flatMap(([, text]) => text.split("\n"));
  return lines.filter((line, at) => at === 0 || line.startsWith(`${QUOTE}#${handle} `)).join("\n");
}
