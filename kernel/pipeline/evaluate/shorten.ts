import { MIN_LABELLED_TOKENS } from "../../conversation/handles.ts";
import type { History } from "../../conversation/history.ts";
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import type { Draft } from "../../edits/draft.ts";
import { stateOf, tokensSavedBy, type Change, type Splice } from "../../edits/edit.ts";
import { gapMarker } from "../../edits/markers.ts";
import { render } from "../../edits/render.ts";
import { gapRange, overlap } from "../../edits/splices.ts";
import type { Condense, Gap, Shorten } from "../../strategy-api.ts";
import type { Measured } from "../../workers/protocol.ts";
import type { Request } from "../read.ts";
import { removal } from "./waiting.ts";

/** Gives a fresh result the form of its first send: shortened if that saves anything, and with its handle. */
export function shortenFresh(
  { history, protection }: Request,
  draft: Draft,
  call: TrackedCall,
  proposals: readonly Measured<Shorten | Condense>[],
): void {
  const own = proposals.filter(({ proposal }) => proposal.call === call.key);
  const condensed = own.findLast(
    (each): each is Measured<Condense> => each.proposal.action === "condense" && each.saved > 0,
  );
  const shortenings = own.filter((each): each is Measured<Shorten> => each.proposal.action === "shorten");
  const changes = condensed ? [condensation(call, condensed)] : merge(history, draft, call, shortenings);
  if (changes.length > 0) {
    const edit = draft.editWith(call, changes);
    const { result, dropAttachments } = render(edit, call);
    const isSmaller =
      tokensSavedBy(edit) > 0 && (dropAttachments || result.length < call.source.result.length);
    if (isSmaller) return draft.set(call, edit);
  }
  if (call.resultTokens >= MIN_LABELLED_TOKENS && !protection(call, { action: "label" })) {
    draft.set(call, draft.editWith(call, []));
  }
}

function condensation(call: TrackedCall, { strategy, proposal, saved }: Measured<Condense>): Change {
  return { by: strategy, reason: proposal.reason, saved, ...removal(call, proposal) };
}

/** Where gaps overlap, the one that saves most wins. Trims apply to the lines that are left. */
function merge(
  history: History,
  draft: Draft,
  call: TrackedCall,
  proposals: readonly Measured<Shorten>[],
): Change[] {
  if (proposals.length === 0) return [];
  const taken = new Uint8Array(call.lineCount);
  const claim = ({ start, end }: Splice): boolean => {
    if (taken.subarray(start, end).includes(1)) return false;
    taken.fill(1, start, end);
    return true;
  };

  const gaps = proposals
    .flatMap(({ strategy, proposal, savedByGap = [] }) =>
      (proposal.gaps ?? []).flatMap((gap, index) => {
        const credit = { by: strategy, reason: proposal.reason, saved: savedByGap[index]! };
        return gapChange(history, draft, call, gap, credit) ?? [];
      }),
    )
    .filter(({ saved }) => saved > 0)
    .sort((a, b) => b.saved - a.saved)
    .filter(({ splices }) => splices.every(claim));

  const { instructions } = call.facts;
  const trims = proposals.flatMap(({ strategy, proposal: { trims = [], reason }, saved }): Change[] => {
    const splices = trims
      .map(({ line, text }) => ({ start: line, end: line + 1, text }))
      .filter((splice) => splice.text.isWellFormed() && !(instructions && overlap(splice, instructions)))
      .filter(claim);
    const share = Math.round((saved * splices.length) / trims.length);
    return share > 0 ? [{ kind: "trim", by: strategy, reason, saved: share, splices }] : [];
  });
  return [...gaps, ...trims];
}

function gapChange(
  history: History,
  draft: Draft,
  call: TrackedCall,
  gap: Gap,
  credit: Pick<Change, "by" | "reason" | "saved">,
): Change | undefined {
  const range = gapRange(gap, call.facts);
  if (!range) return undefined;
  if (!gap.sameAs) return { ...credit, kind: "gap", splices: [{ ...range, text: gapMarker(gap.note) }] };

  const target = history.call(gap.sameAs.call);
  if (!target || !isBefore(target, call)) return undefined;
  const pointer = { ...gap.sameAs, fingerprint: target.fingerprint };
  if (!draft.shows(pointer)) return undefined;

  const digests = call.attachmentDigests;
  const standsForAttachments = digests.length > 0 && range.end - range.start === call.lineCount;
  const showsAttachments =
    stateOf(draft.changesOf(target)) === "whole" &&
    digests.every((digest) => target.attachmentDigests.includes(digest));
  if (standsForAttachments && !showsAttachments) return undefined;

  if (!draft.editOf(target) && !goesByLabel(history, target, call)) return undefined;

  const text = gapMarker(gap.note, draft.editOf(target) ? target.handle : target.facts.label);
  return {
    ...credit,
    kind: "gap",
    splices: [{ ...range, text }],
    pointer,
    ...(standsForAttachments && { dropsAttachments: true }),
  };
}

/** True if "the last `label` above" can only be the target. All calls of a step stand above its results. */
function goesByLabel({ messages }: History, target: TrackedCall, call: TrackedCall): boolean {
  const { label, kind, changes } = target.facts;
  const start = label.replace(/…$/, "");
  const files = kind === "edit" || kind === "write" ? changes : [];
  const fits = ({ source, facts }: TrackedCall): boolean =>
    source.tool === target.source.tool &&
    (facts.label.startsWith(start) || facts.changes.some((path) => files.includes(path)));
  for (let index = call.message.index; index >= target.message.index; index--) {
    const last = messages[index]!.calls.findLast((other) => other !== call && fits(other));
    if (last) return last === target;
  }
  return false;
}

function isBefore(a: TrackedCall, b: TrackedCall): boolean {
  const { calls, index } = a.message;
  return a.message === b.message ? calls.indexOf(a) < calls.indexOf(b) : index < b.message.index;
}
