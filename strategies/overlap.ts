import type { Gap, LineRange, Shorten, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { hasVerdict, outcomeOf } from "./support/diagnostics.ts";
import { gapFor } from "./support/pointer-notes.ts";
import { allowedToPoint, quotesMarker } from "./support/pointers.ts";
import { BlockIndex, lengthOf, type View } from "./support/runs.ts";
import { argumentSources, resultSource, SHORTEST_RUN } from "./support/sources.ts";
import { isToolLog } from "./support/tool-logs.ts";

interface Options {
  readonly minLines: number;
}

/** Less text than this, white space aside, is not worth the marker and the look back. */
const MIN_CHARACTERS = 200;
/** A smaller result shows no handle by which to name it. */
const MIN_TARGET_TOKENS = 150;
/** An escape code, or a carriage return within a line. */
// eslint-disable-next-line no-control-regex
const TRIMMABLE = /\x1b|\r./;

export default {
  apiVersion: 1,
  name: "overlap",
  description: "Shows what is new in a result, and points to long runs of lines that are shown already.",
  follows: "deduplication",
  runsAt: ["firstSend"],
  optionsSchema: {
    type: "object",
    properties: {
      minLines: {
        type: "integer",
        minimum: SHORTEST_RUN,
        default: 8,
        description: "The shortest run of lines that gives way to a pointer.",
      },
    },
    additionalProperties: false,
  },
  propose({ calls }, { minLines }) {
    const pending = new Set([...allowedToPoint(calls)].filter(({ lines }) => lines.length >= minLines));
    if (pending.size === 0) return [];
    const index = new BlockIndex([...pending].map(resultSource));
    const nameable = nameableChanges(calls);
    const proposals: Shorten[] = [];
    for (const call of calls) {
      const gaps = pending.delete(call) ? gapsIn(call, index, minLines) : [];
      if (gaps.length > 0)
        proposals.push({ action: "shorten", call: call.id, reason: "shown already", gaps });
      if (pending.size === 0) break;

      const { state, hidden, omittedArguments } = call.shown;
      if (state !== "removed" && call.tokens >= MIN_TARGET_TOKENS && !quotesMarker(call)) {
        index.add({ call, source: resultSource(call), excluded: gaps.length > 0 ? gaps : hidden });
      }
      for (const source of nameable.has(call) ? argumentSources(call) : []) {
        if (!omittedArguments.includes(source.argument!)) index.add({ call, source, excluded: [] });
      }
    }
    return proposals;
  },
} satisfies Strategy<Options>;

/** A write or an edit shows no handle and goes by its label, so only the last with that label can be named. */
function nameableChanges(calls: readonly ToolCall[]): Set<ToolCall> {
  const latest = new Map<string, ToolCall>();
  for (const call of calls) if (call.facts.changes.length > 0) latest.set(call.facts.label, call);
  return new Set([...latest.values()].filter(({ facts }) => facts.written.length > 0 && !facts.failed));
}

function gapsIn(call: ToolCall, index: BlockIndex, minLines: number): Gap[] {
  if (index.isEmpty) return [];
  const own: View = { call, source: resultSource(call), excluded: linesThatStay(call) };
  const gaps: Gap[] = [];
  for (const runs of index.runsIn(own, minLines)) {
    // Numbers name a whole run and quotes only a part, so the longest run need not give the longest gap.
    let best: Gap | undefined;
    for (const run of runs) {
      if (best && lengthOf(best) >= lengthOf(run)) break;
      const gap = gapFor(own.source, run);
      if (gap && lengthOf(gap) > (best ? lengthOf(best) : 0)) best = gap;
    }
    if (best && isWorthAMarker(call, best)) gaps.push(best);
  }
  return gaps;
}

function linesThatStay(call: ToolCall): LineRange[] {
  const { lines, facts } = call;
  // In a log, `terminalNoise` may count the repeats of "the line above". Elsewhere, what an earlier log lost
  // as noise is part of the text.
  const stays = isToolLog(call)
    ? (line: string, at: number) => line === lines[at + 1] && line === lines[at + 2] && line.trim() !== ""
    : (line: string) => TRIMMABLE.test(line);
  return [
    ...(facts.instructions ? [facts.instructions] : []),
    ...(facts.failed || hasVerdict(call) ? outcomeOf(call) : []),
    ...[...lines.keys()].filter((at) => stays(lines[at]!, at)).map((start) => ({ start, end: start + 1 })),
  ];
}

function isWorthAMarker({ lines }: ToolCall, { start, end, note }: Gap): boolean {
  return (
    lines.slice(start, end).join("").replace(/\s/g, "").length >= Math.max(MIN_CHARACTERS, 2 * note.length)
  );
}
