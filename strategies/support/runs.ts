/** Finds the runs of lines that a new text shares with earlier ones. */
import type { LineRange } from "../../kernel/strategy-api.ts";
import { addTo } from "./groups.ts";

const BLOCK_LINES = 4;
/** The shortest run that is sure to contain a whole block of its source. */
export const SHORTEST_RUN = 2 * BLOCK_LINES - 1;
/** Keeps the search linear in a text that repeats itself. */
const MAX_PLACES_PER_BLOCK = 4;
/** The constants of the FNV-1a hash. */
const FNV = { basis: 0x811c9dc5 | 0, prime: 0x01000193 };

/** A number per line and per block of lines. Comparing blocks first is what makes a search of the history cheap. */
export interface Source {
  readonly lines: Int32Array;
  readonly blocks: Int32Array;
}

/** Lines `start` to `end` of the new text are the source's lines from `start + shift` on. */
export interface Run extends LineRange {
  readonly shift: number;
}

export function toSource(texts: readonly string[]): Source {
  const lines = Int32Array.from(texts, hashOf);
  const blocks = new Int32Array(Math.floor(lines.length / BLOCK_LINES));
  return { lines, blocks: blocks.map((_, index) => blockAt(lines, index * BLOCK_LINES)) };
}

/**
 * Indexes a text, and returns a function that lists its runs in a source. Runs may overlap. Two lines can
 * share a number, so a run must be checked against the text before it is used.
 */
export function runFinder({ lines }: Source): (source: Source) => Run[] {
  const places = new Map<number, number[]>();
  for (let at = 0; at + BLOCK_LINES <= lines.length; at++) addTo(places, blockAt(lines, at), at);

  return (source) => {
    const runs: Run[] = [];
    let searchedTo = 0;
    for (let index = 0; index < source.blocks.length; index++) {
      const from = index * BLOCK_LINES;
      const starts = from >= searchedTo && places.get(source.blocks[index]!);
      if (!starts) continue;
      for (const at of starts.slice(0, MAX_PLACES_PER_BLOCK)) {
        const run = grow(lines, source.lines, at, from - at);
        runs.push(run);
        searchedTo = Math.max(searchedTo, run.end + run.shift);
      }
    }
    return runs;
  };
}

function hashOf(text: string): number {
  let hash = FNV.basis;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function blockAt(lines: Int32Array, start: number): number {
  let hash = FNV.basis;
  for (let at = start; at < start + BLOCK_LINES; at++) hash = mix(hash, lines[at]!);
  return hash;
}

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, FNV.prime);
}

function grow(lines: Int32Array, source: Int32Array, at: number, shift: number): Run {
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
