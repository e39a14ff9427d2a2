/** One simple command: which program gets which words, and where its input and output go. */
import type { CommandArgument, HereString, Redirect, Redirection } from "unbash";
import { textOfWord, UNKNOWN } from "./words.ts";

export interface Invocation {
  /** Empty for words that no program gets, such as the list of a `for`. */
  readonly program: string;
  readonly args: readonly string[];
  /** The values of the variables that are set for it. */
  readonly values: readonly string[];
  /** The files behind `<`. */
  readonly inputs: readonly string[];
  /** The files that it is redirected to. */
  readonly outputs: readonly string[];
  /** A here-document or a here-string. */
  readonly inputText: string | undefined;
  /** True when its standard output goes elsewhere. */
  readonly isDiverted: boolean;
  readonly hidesErrors: boolean;
  /** False when a variable or a redirect may make it do something that its words do not show. */
  readonly isPlain: boolean;
}

/** Programs that run the rest of their words as they are. */
const TRANSPARENT = new Set(["sudo", "env", "time", "command", "builtin", "exec", "nice", "nohup"]);
const ASSIGNMENT = /^\w+=/;
const HARMLESS_ASSIGNMENT = /^(?:LC_\w+|LANG|TZ|TERM|NO_COLOR|COLUMNS)=/;
/** A `cat` in any other folder is someone's own program. */
const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\//;
/** In a POSIX shell, in cmd and in PowerShell. */
const NOWHERE = /^(?:\/dev\/null|nul|\$null)$/i;

export function textOfArgument(argument: CommandArgument): string {
  if (argument.type === "Word") return textOfWord(argument);
  const { name, value } = argument;
  return `${name}=${(value.type === "Word" ? [value] : value.elements).map(textOfWord).join(" ")}`;
}

export function toInvocation(
  words: readonly string[],
  redirections: readonly Redirection[] = [],
): Invocation {
  const start = programIndex(words);
  const assignments = words.slice(0, start).filter((word) => ASSIGNMENT.test(word));
  const redirects = redirections.map(readRedirect);
  const targets = (effect: Effect): string[] =>
    redirects.filter(({ effects }) => effects.includes(effect)).map(({ target }) => target);
  return {
    program: (words[start] ?? "").replace(SYSTEM_FOLDER, ""),
    args: words.slice(start + 1),
    values: assignments.map((word) => word.replace(ASSIGNMENT, "")),
    inputs: targets("reads"),
    outputs: targets("writes"),
    inputText: targets("feeds").at(-1),
    isDiverted: targets("diverts").length > 0,
    hidesErrors: targets("hidesErrors").length > 0,
    isPlain: targets("unknown").length === 0 && assignments.every((word) => HARMLESS_ASSIGNMENT.test(word)),
  };
}

/** Words that may name files, though they are no program's arguments. */
export function looseWords(values: readonly string[]): Invocation {
  return { ...toInvocation([]), values };
}

function programIndex(words: readonly string[]): number {
  let index = 0;
  for (; index < words.length; index++) {
    const [word = "", next = ""] = [words[index], words[index + 1]];
    if (word === "timeout" && /^\d/.test(next)) index++;
    else if (!ASSIGNMENT.test(word) && !(TRANSPARENT.has(word) && /^[^-]/.test(next))) break;
  }
  return index;
}

type Effect = "reads" | "writes" | "feeds" | "diverts" | "hidesErrors" | "unknown";

function readRedirect(redirect: Redirection): { target: string; effects: Effect[] } {
  if (redirect.type === "HereDoc") return { target: redirect.body.text, effects: ["feeds"] };
  const target = redirect.target ? textOfWord(redirect.target) : UNKNOWN;
  const isNowhere = NOWHERE.test(redirect.target?.text ?? "");
  const effects = effectsOf(redirect, target).filter((effect) => !(isNowhere && effect === "writes"));
  return { target, effects };
}

function effectsOf({ operator, descriptor }: Redirect | HereString, target: string): Effect[] {
  const stream = descriptor && (descriptor.type === "FileDescriptor" ? descriptor.value : NaN);
  if (operator === "<<<") return ["feeds"];
  if (operator === "<") return (stream ?? 0) === 0 ? ["reads"] : ["reads", "unknown"];
  if (operator === "<>") return ["reads", "writes", "unknown"];
  if (operator === "<&" || (operator === ">&" && /^(?:\d+|-)$/.test(target))) {
    return stream === 2 && target === "1" ? [] : ["unknown"];
  }
  if (/^\/dev\/(?!null$)/.test(target)) return ["unknown"];
  if (stream === 2) return ["writes", "hidesErrors"];
  if ((stream ?? 1) !== 1) return ["writes", "unknown"];
  return operator.includes("&") ? ["writes", "diverts", "hidesErrors"] : ["writes", "diverts"];
}
