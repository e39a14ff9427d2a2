/** What a `sed` prints and writes. */
import type { Printing, Window } from "./line-printers.ts";
import { operands } from "./words.ts";

export interface Sed extends Printing {
  readonly onlyPrints: boolean;
  /** The files that it edits in place, or that its script writes to. */
  readonly written: readonly string[];
}

/** A longer script is more than a list of line ranges. */
const MAX_SCRIPT_LENGTH = 1000;
const SCRIPT_FOLLOWS = /^(?:-[nErs]*[ef]|--expression|--file)$/;
const IN_PLACE = /^(?:-[nErsuz]*[iI]|--in-place)/;
const QUIET = /^(?:-[Er]*n[Er]*e?|--quiet|--silent)$/;
/** Options that change neither which lines are printed nor anything else. */
const HARMLESS = /^(?:-[nEr]*e?|--(?:quiet|silent|regexp-extended|expression)?)$/;
/** Addresses, substitutions and the commands that neither write nor run anything. */
const PRINTING_TOKEN =
  /\/(?:[^\\/]|\\.)*\/I?|s(.)(?:(?:(?!\1)[^\\]|\\.)*\1){2}[gpiI\d]*|[\d$+~,!;{}\spdqnN=]/gy;
const WRITE_COMMAND = /(?:^|[;{}/$\d\sgp])[wW] +(\S+)/g;

export function readSed(args: readonly string[]): Sed {
  const given = args.filter((_, index) => SCRIPT_FOLLOWS.test(args[index - 1] ?? ""));
  // BSD's `-i` takes its suffix as a word of its own.
  const files = operands(args, SCRIPT_FOLLOWS).filter((arg) => !/^\.(?:bak|orig|tmp)$/.test(arg));
  const hasAttachedScript = args.some((arg) => /^(?:-[ef].|--(?:expression|file)=)/.test(arg));
  const script = (given.length > 0 || hasAttachedScript ? given : files.splice(0, 1)).join(";");
  const onlyPrints =
    args.every((arg) => !arg.startsWith("-") || HARMLESS.test(arg)) &&
    script.length <= MAX_SCRIPT_LENGTH &&
    script.replace(PRINTING_TOKEN, "") === "";
  if (!onlyPrints) {
    const targets = [...script.matchAll(WRITE_COMMAND)].map(([, file = ""]) => file);
    const written = [...(args.some((arg) => IN_PLACE.test(arg)) ? files : []), ...targets];
    return { files, windows: undefined, onlyPrints, written };
  }
  const windows = script.split(";").filter(Boolean).map(windowOf);
  const isPlain =
    args.some((arg) => QUIET.test(arg)) && windows.length > 0 && windows.every((each) => each !== undefined);
  return { files, windows: isPlain ? windows : undefined, onlyPrints, written: [] };
}

function windowOf(instruction: string): Window | undefined {
  const [, from, to = from] = /^(\d+)(?:,(\+?\d+|\$))?p$/.exec(instruction.replace(/\s/g, "")) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const first = Number(from);
  const last = to === "$" ? Infinity : Number(to) + (to.startsWith("+") ? first : 0);
  return { first, last: Math.max(first, last) };
}
