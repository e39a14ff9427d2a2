/** The programs that print a file's lines unchanged, and which lines they print. */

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
/** A longer `sed` script is more than a list of line ranges. */
const MAX_RANGES_LENGTH = 1000;
const DEFAULT_COUNT = "10";

/** Undefined for any other program, and for a `sed` that edits in place. */
export function readPrinting(program: string, args: readonly string[]): Printing | undefined {
  switch (program) {
    case "cat":
      return { files: operands(args), windows: args.some(altersLines) ? undefined : EVERYTHING };
    case "nl":
      return { files: operands(args, /^-[bhfinsvwdl]$/), windows: EVERYTHING };
    case "head":
    case "tail":
      return { files: operands(args, /^(-[nc]|--lines|--bytes)$/), windows: endWindows(program, args) };
    case "sed":
      return editsInPlace(args) ? undefined : readSed(args);
    default:
      return undefined;
  }
}

/** The arguments that are neither options nor the values of the options that `takesValue` matches. */
export function operands(args: readonly string[], takesValue?: RegExp): string[] {
  return args.filter((arg, index) => arg && !arg.startsWith("-") && !takesValue?.test(args[index - 1] ?? ""));
}

export function editsInPlace(args: readonly string[]): boolean {
  return args.some((arg) => /^(-[nEr]*i|--in-place)/.test(arg));
}

export function readSed(args: readonly string[]): Printing {
  const explicit = args.filter((_, index) => args[index - 1] === "-e");
  const rest = operands(args, /^-e$/);
  const scripts = explicit.length > 0 ? explicit : rest.splice(0, 1);
  const script = scripts.join(";");
  const windows = script.length > MAX_RANGES_LENGTH ? [] : script.split(";").filter(Boolean).map(sedWindow);
  const isPlain = args.includes("-n") && windows.length > 0 && windows.every((each) => each !== undefined);
  return { files: rest, windows: isPlain ? windows : undefined };
}

function sedWindow(instruction: string): Window | undefined {
  const [, from, to = from] = /^(\d+)(?:,(\+?\d+|\$))?p$/.exec(instruction.replace(/\s/g, "")) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const first = Number(from);
  const last = to === "$" ? Infinity : Number(to) + (to.startsWith("+") ? first : 0);
  return { first, last: Math.max(first, last) };
}

function altersLines(catArgument: string): boolean {
  return catArgument.startsWith("-") && !["-n", "-b", "--", "--number"].includes(catArgument);
}

function endWindows(program: "head" | "tail", args: readonly string[]): Window[] | undefined {
  let count = DEFAULT_COUNT;
  for (const [index, arg] of args.entries()) {
    if (/^(-c|--bytes)/.test(arg)) return undefined;
    if (/^(-n|--lines)$/.test(args[index - 1] ?? "")) count = arg;
    else count = /^(?:-n?|--lines=)([+-]?\d+)$/.exec(arg)?.[1] ?? count;
  }
  if (program === "head") return /^\d+$/.test(count) ? [{ first: 1, last: Number(count) }] : undefined;
  return /^\+\d+$/.test(count) ? [{ first: Math.max(1, Number(count)), last: Infinity }] : undefined;
}
