/** The texts that a pointer can stand in for or point to, in the form in which they are compared. */
import type { ToolCall } from "../../kernel/strategy-api.ts";
import { numberPrefixesOf } from "./file-text.ts";
import { memoize } from "./memoize.ts";

export const BLOCK_LINES = 4;
/** The shortest run that is sure to contain a whole block of its source. */
export const SHORTEST_RUN = 2 * BLOCK_LINES - 1;
/** In `numbers`, a line that shows none. In `margins`, a line that no run may contain. */
export const NONE = -1;
/** The constants of the FNV-1a hash. */
const FNV = { basis: 0x811c9dc5 | 0, prime: 0x01000193 };

/** A result, or an argument that holds what the agent wrote. */
export interface Source {
  readonly argument?: string;
  /** As the model reads them. */
  readonly lines: readonly string[];
  /** How many characters of each line are its number, or the `+` of a patch. */
  readonly margins: Int32Array;
  /** The number that the model sees before each line. */
  readonly numbers: Int32Array;
  /** A hash of each line without its margin. */
  readonly hashes: Int32Array;
  /** A hash of each block of lines. Comparing blocks first is what makes a search of the history cheap. */
  readonly blocks: Int32Array;
}

export const resultSource = memoize((call: ToolCall): Source => {
  const { lines } = call;
  const margins = new Int32Array(lines.length);
  const numbers = new Int32Array(lines.length).fill(NONE);
  numberPrefixesOf(call)?.forEach((prefix, line) => {
    if (!prefix) return;
    margins[line] = prefix[0].length;
    numbers[line] = Number(prefix[1]);
  });
  return withHashes({ lines, margins, numbers });
});

/**
 * Taken from the arguments themselves and not from `written`, which joins the hunks of a patch and drops
 * carriage returns: a run must be one that the model can read in one piece.
 */
export const argumentSources = memoize(({ input, facts: { written } }: ToolCall): Source[] => {
  const texts = new Set(written.map(({ text }) => text));
  return [...new Set(written.map(({ argument }) => argument))].map((argument) => {
    const lines: string[] = [];
    const margins: number[] = [];
    for (const text of stringsIn(input[argument])) {
      const isPlain = texts.has(text.replaceAll("\r\n", "\n"));
      const isPatch = !isPlain && text === input[argument];
      for (const line of text.split("\n")) {
        lines.push(line);
        margins.push(isPlain ? 0 : isPatch && line.startsWith("+") ? 1 : NONE);
      }
      // No run leads from one string into the next.
      lines.push("");
      margins.push(NONE);
    }
    const numbers = new Int32Array(lines.length).fill(NONE);
    return withHashes({ argument, lines, margins: Int32Array.from(margins), numbers });
  });
});

export function textAt({ lines, margins }: Source, line: number): string {
  return lines[line]!.slice(margins[line]);
}

export function blockAt(hashes: Int32Array, start: number): number {
  let hash = FNV.basis;
  for (let at = start; at < start + BLOCK_LINES; at++) hash = mix(hash, hashes[at]!);
  return hash;
}

function withHashes(source: Omit<Source, "hashes" | "blocks">): Source {
  const hashes = source.margins.map((margin, line) => hashOf(source.lines[line]!, Math.max(0, margin)));
  const blocks = new Int32Array(Math.floor(hashes.length / BLOCK_LINES));
  return { ...source, hashes, blocks: blocks.map((_, index) => blockAt(hashes, index * BLOCK_LINES)) };
}

function hashOf(text: string, from: number): number {
  let hash = FNV.basis;
  for (let at = from; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, FNV.prime);
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
