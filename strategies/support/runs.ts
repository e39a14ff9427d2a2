/** Finds the runs of lines that new texts share with earlier ones, in time that grows in step with both. */
import type { LineRange, ToolCall } from "../../kernel/strategy-api.ts";
import { memoize } from "./memoize.ts";
import { BLOCK_LINES, blockAt, NONE, type Source, textAt } from "./sources.ts";

/** Of the texts that hold a block, only the newest are tried. They will also stay the longest. */
const MAX_PLACES_PER_BLOCK = 6;

/** A source as it stands in one request. */
export interface View {
  readonly call: ToolCall;
  readonly source: Source;
  /** Lines that no run may contain. */
  readonly excluded: readonly LineRange[];
}

/** Lines `start` to `end` of the new text are the target's lines from `start + shift` on. */
export interface Run extends LineRange {
  readonly target: View;
  readonly shift: number;
}

interface Place {
  readonly view: View;
  readonly line: number;
}

/** Where the blocks of some new texts can be read already. */
export class BlockIndex {
  /** True while none of them has been found. */
  isEmpty = true;
  private readonly places = new Map<number, Place[] | undefined>();

  constructor(sought: readonly Source[]) {
    for (const { hashes } of sought) {
      for (let line = 0; line + BLOCK_LINES <= hashes.length; line++) {
        this.places.set(blockAt(hashes, line), undefined);
      }
    }
  }

  /** Oldest first. */
  add(view: View): void {
    const { blocks } = view.source;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index]!;
      if (!this.places.has(block)) continue;
      const line = index * BLOCK_LINES;
      const places = this.places.get(block) ?? [];
      if (
        places[0]?.view === view ||
        closedLines(view)
          .subarray(line, line + BLOCK_LINES)
          .includes(1)
      )
        continue;
      this.isEmpty = false;
      this.places.set(block, [{ view, line }, ...places.slice(0, MAX_PLACES_PER_BLOCK - 1)]);
    }
  }

  /** For each stretch of `own` in turn, the runs that could stand for it. The first is the longest. */
  *runsIn(own: View, minLines: number): Generator<Run[]> {
    const { hashes } = own.source;
    const placesAt = (line: number): Place[] | undefined =>
      line + BLOCK_LINES <= hashes.length ? this.places.get(blockAt(hashes, line)) : undefined;
    let floor = 0;
    for (let at = 0; at < hashes.length; at++) {
      if (!placesAt(at)) continue;
      const runs: Run[] = [];
      // The blocks of each target start at another line of the same stretch.
      for (let line = at; line < at + BLOCK_LINES; line++) {
        for (const place of placesAt(line) ?? []) runs.push(grow(own, line, place, floor));
      }
      runs.sort((a, b) => lengthOf(b) - lengthOf(a) || a.target.call.age - b.target.call.age);
      const long = runs.filter((run) => lengthOf(run) >= minLines);
      if (long.length === 0) continue;
      floor = long[0]!.end;
      yield long.map((run) => ({ ...run, end: Math.min(run.end, floor) }));
      at = Math.max(at, floor - 1);
    }
  }
}

export function lengthOf({ start, end }: LineRange): number {
  return end - start;
}

/** 1 for each line that no run may contain. */
const closedLines = memoize(({ source, excluded }: View): Uint8Array => {
  const closed = new Uint8Array(source.margins.map((margin) => Number(margin === NONE)));
  for (const { start, end } of excluded) closed.fill(1, start, end);
  return closed;
});

function grow(own: View, at: number, { view: target, line }: Place, floor: number): Run {
  const shift = line - at;
  const [ours, theirs] = [own.source, target.source];
  const [closedHere, closedThere] = [closedLines(own), closedLines(target)];
  const matches = (here: number): boolean =>
    closedHere[here] === 0 &&
    closedThere[here + shift] === 0 &&
    ours.hashes[here] === theirs.hashes[here + shift] &&
    textAt(ours, here) === textAt(theirs, here + shift);
  const continues = (here: number): boolean => countsOn(ours, here) && countsOn(theirs, here + shift);

  let start = at;
  let end = at;
  while (matches(end) && (end === at || continues(end))) end++;
  while (end > at && start > floor && matches(start - 1) && continues(start)) start--;
  return { start, end, target, shift };
}

/** A note gives only the first and the last number of a run, so the rest must follow from them. */
function countsOn({ numbers }: Source, line: number): boolean {
  const before = numbers[line - 1]!;
  return numbers[line] === (before === NONE ? NONE : before + 1);
}
