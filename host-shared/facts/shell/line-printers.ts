/** The programs that print a file's lines unchanged, and which lines they print. */
import { readSed } from "./sed.ts";
import { operands } from "./words.ts";

/** Lines of the input, counted from 1. `last` is `Infinity` for "to the end". */
export interface Window {
  readonly first: number;
  readonly last: number;
}

export interface Printing {
  readonly files: readonly string[];
  /** Absent when the lines cannot be told from the arguments, as with `tail -n 5`. */
  readonly windows: readonly Window[] | undefined;
}

const EVERYTHING: readonly Window[] = [{ first: 1, last: Infinity }];
const DEFAULT_COUNT = "10";

/** Undefined for any other program, and for one that may do more than print. */
export function readPrinting(program: string, args: readonly string[]): Printing | undefined {
  switch (program) {
    case "cat":
      return { files: operands(args), windows: args.some(altersLines) ? undefined : EVERYTHING };
    case "nl":
      return {
        files: operands(args, /^-[bhfinsvwdl]$/),
        windows: args.some((arg) => /^(?:-[iv]|--)/.test(arg)) ? undefined : EVERYTHING,
      };
    case "head":
    case "tail":
      if (args.some((arg) => /^(?:-\w*[fF]|--follow)/.test(arg))) return undefined;
      return { files: operands(args, /^(-[nc]|--lines|--bytes)$/), windows: endWindows(program, args) };
    case "sed": {
      const sed = readSed(args);
      return sed.onlyPrints ? sed : undefined;
    }
    default:
      return undefined;
  }
}

/** The lines of a file that are left when `outer` selects from what `inner` printed. */
export function narrow(inner: Printing["windows"], outer: Printing["windows"]): Printing["windows"] {
  const [only, ...others] = inner ?? [];
  if (!only || others.length > 0 || !outer) return undefined;
  const skipped = only.first - 1;
  return outer
    .map(({ first, last }) => ({ first: first + skipped, last: Math.min(last + skipped, only.last) }))
    .filter(({ first, last }) => first <= last);
}

function altersLines(catArgument: string): boolean {
  return catArgument.startsWith("-") && !["-n", "-b", "--", "--number"].includes(catArgument);
}

function endWindows(program: "head" | "tail", args: readonly string[]): Window[] | undefined {
  let count = DEFAULT_COUNT;
  for (const [index, arg] of args.entries()) {
    const attached = /^(?:-n?|--lines=)([+-]?\d+)$/.exec(arg)?.[1];
    if (/^(-n|--lines)$/.test(args[index - 1] ?? "")) count = arg;
    else if (attached !== undefined) count = attached;
    else if (/^-(?!(?:n|-lines|-)$)/.test(arg)) return undefined;
  }
  if (program === "head") return /^\d+$/.test(count) ? [{ first: 1, last: Number(count) }] : undefined;
  return /^\+\d+$/.test(count) ? [{ first: Math.max(1, Number(count)), last: Infinity }] : undefined;
}
