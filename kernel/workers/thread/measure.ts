import { gapMarker } from "../../edits/markers.ts";
import { applySplices, gapRange, removalSplices, textIn } from "../../edits/splices.ts";
import type { CallProposal, Measured } from "../protocol.ts";
import type { Gap, ToolCall } from "../../strategy-api.ts";
import { sum } from "../../support/sum.ts";
import { countTokens } from "./tokenizer.ts";

/** Stands for a pointer's target, whose handle only the host thread knows. */
const ANY_HANDLE = 100;

/** The tokens that a proposal would save against the original call. Negative if it makes the call larger. */
export function measure(proposal: CallProposal, call: ToolCall): Pick<Measured, "saved" | "savedByGap"> {
  switch (proposal.action) {
    case "shorten": {
      const { gaps = [], trims = [] } = proposal;
      const before = trims.map(({ line }) => call.lines[line]).join("\n");
      const after = trims.map(({ text }) => text).join("\n");
      return {
        saved: countTokens(before) - countTokens(after),
        savedByGap: gaps.map((gap) => savedByGap(gap, call)),
      };
    }
    case "condense":
    case "remove": {
      const splices = removalSplices(proposal, call.lines.length, call.facts);
      return { saved: call.tokens - countTokens(applySplices(call.lines, splices)) };
    }
    case "omitArguments": {
      const kept = Object.entries(call.input).filter(([name]) => !proposal.names.includes(name));
      return { saved: call.inputTokens - sum(kept, (argument) => countTokens(JSON.stringify(argument))) };
    }
    case "keep":
      return { saved: 0 };
  }
}

function savedByGap(gap: Gap, call: ToolCall): number {
  const range = gapRange(gap, call.facts);
  if (!range) return 0;
  // A pointer in place of every line stands for the attachments too.
  const isAll =
    range.end - range.start === call.lines.length && (gap.sameAs || call.attachments.length === 0);
  const tokens = isAll ? call.tokens : countTokens(textIn(call.lines, range));
  return tokens - countTokens(gapMarker(gap.note, gap.sameAs && ANY_HANDLE));
}
