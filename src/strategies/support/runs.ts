/** Finds the runs of lines that a new text shares with earlier ones. */
import type { LineRange } from "../../kernel/strategy-api.ts";
import { addTo } from "./groups.ts";

const BLOCK_LINES = 4;
/** The shortest run that is sure to contain a whole block of its source. */
export const SHORTEST_RUN = 2 * BLOCK_LINES - 1;
/** Keeps the search linear in a text that repeats itself. */
const MAX_PLACES_PER_BLOCK = 4;

/** Lines, cut once into blocks. Comparing blocks first is what makes a search of the history cheap. */
export interface Source {
  readonly lines: readonly string[];
  readonly blocks: readonly string[];
}

/** Lines `start` to `end` of the new text are the source's lines from `start + shift` on. */
export interface Run extends LineRange {
  readonly shift: number;
}

export function toSource(lines: readonly string[]): Source {
  const length = Math.floor(lines.length / BLOCK_LINES);
  return { lines, blocks: Array.from({ length }, (_, index) => blockAt(lines, index * BLOCK_LINES)) };
}

/** Indexes `lines`, and returns a function that lists their runs in a source. Runs may overlap. */
export function runFinder(lines: readonly string[]): (source: Source) => Run[] {
  const places = new Map<string, number[]>();
  for (let at = 0; at + BLOCK_LINES <= lines.length; at++) addTo(places, blockAt(lines, at), at);

  return (source) => {
    const runs: Run[] = [];
    let searchedTo = 0;
    source.blocks.forEach((block, index) => {
      const from = index * BLOCK_LINES;
      if (from < searchedTo) return;
      for (const at of places.get(block)?.slice(0, MAX_PLACES_PER_BLOCK) ?? []) {
        const run = grow(lines, source.lines, at, from - at);
        runs.push(run);
        searchedTo = Math.max(searchedTo, run.end + run.shift);
      }
    });
    return runs;
  };
}

function blockAt(lines: readonly string[], start: number): string {
  return lines.slice(start, start + BLOCK_LINES).join("\n");
}

function grow(lines: readonly string[], source: readonly string[], at: number, shift: number): Run {
  let start = at;
  let end = at;
  while (start > 0 && lines[start - 1] === source[start - 1 + shift]) start--;
  while (end < lines.length && lines[end] === source[end + shift]) end++;
  return { start, end, shift };
}

/** The parts of `run` outside all of the `holes`. */
export function outside<Part extends LineRange>(run: Part, holes: readonly LineRange[]): Part[] {
  return holes.reduce(
    (parts, hole) =>
      parts
        .flatMap((part) => [
          { ...part, end: Math.min(part.end, hole.start) },
          { ...part, start: Math.max(part.start, hole.end) },
        ])
        .filter(({ start, end }) => start < end),
    [run],
  );
}
