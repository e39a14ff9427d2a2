/** The words of a command as text, and the files that they may stand for. */
import type { Word, WordPart } from "unbash";
import { resolvePath } from "../paths.ts";

/** Stands in a word for whatever a variable or a substitution will put there. */
export const UNKNOWN = "\0";
export const ANY_FILE = "/**";
const MAX_PATH_LENGTH = 1024;
const KNOWN_VARIABLES = new Map([
  ["HOME", "~"],
  ["PWD", "."],
]);

/** Where a command runs. */
export interface Place {
  readonly directory: string;
  /** True after a change of folder that we could not follow. */
  readonly isGuess: boolean;
}

export function textOfWord({ parts, text, value }: Word): string {
  return parts ? parts.map(textOfPart).join("") : unescaped(text, value);
}

function textOfPart(part: WordPart): string {
  switch (part.type) {
    case "Literal":
      return unescaped(part.text, part.value);
    case "SingleQuoted":
    case "AnsiCQuoted":
    case "Glob":
      return part.value;
    case "BraceExpansion":
      return part.text.includes("$") ? UNKNOWN : part.text;
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.map((each) => (each.type === "Literal" ? each.value : textOfPart(each))).join("");
    case "SimpleExpansion":
    case "ParameterExpansion":
      return KNOWN_VARIABLES.get(part.text.replace(/^\$\{?|\}$/g, "")) ?? UNKNOWN;
    default:
      return UNKNOWN;
  }
}

/** A backslash before a letter, a dot or a wildcard is taken for a Windows separator. */
function unescaped(text: string, value: string): string {
  return /\\[\w.]|\w\\\*/.test(text) ? text : value;
}

/** The arguments that are neither options nor the values of the options that `takesValue` matches. */
export function operands(args: readonly string[], takesValue?: RegExp): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const isOperand = (arg: string, index: number): boolean =>
    index > end || (!arg.startsWith("-") && !takesValue?.test(args[index - 1] ?? ""));
  return args.filter((arg, index) => arg !== "" && isOperand(arg, index));
}

export function looksLikePath(word: string): boolean {
  return /[/\\]|\.[a-z]/i.test(word) && !/[\s=(){}]|:\/\//.test(word);
}

export function isAbsolute(word: string): boolean {
  return /^(?:[/\\~]|[a-z]:)/i.test(word);
}

/** True for a name that the shell expands. Square brackets are far more often a part of the name. */
export function isPattern(path: string): boolean {
  return /[*?{]/.test(path);
}

/** The paths of those words that are written out in full. */
export function pathsOf(words: readonly string[], { directory }: Place): string[] {
  return words
    .filter((word) => word.length <= MAX_PATH_LENGTH && !word.includes(UNKNOWN))
    .map((word) => resolvePath(directory, word))
    .filter((path) => path.length <= MAX_PATH_LENGTH && !path.startsWith("/dev/"));
}

/** A pattern for each word that fits every file which the word may name. */
export function patternsOf(words: readonly string[], place: Place): string[] {
  return words.flatMap((word) => {
    const known = word.replace(/%\w+%/g, UNKNOWN).split(UNKNOWN);
    if (known.length === 1 && (!place.isGuess || isAbsolute(word))) return pathsOf([word], place);
    const end = `${known.length > 1 ? "*" : ""}${known.at(-1)}`.replace(
      /^(?:\*[^/\\]*[/\\])?(?:\.\.?[/\\])*/,
      "",
    );
    return end === "*" ? [] : pathsOf([`${ANY_FILE}/${end}`], place);
  });
}

/** The names in text that another program will take apart, such as `HEAD:a.ts` or `type a.ts`. */
export function namesIn(text: string): string[] {
  const quoted = [...text.matchAll(/"([^"\n]{1,200})"|'([^'\n]{1,200})'/g)].map(([, a, b]) => a ?? b ?? "");
  const pieces = text.split(/[\s'"`=,;()|&<>@]|:(?![/\\])/);
  return [...new Set([...quoted, ...pieces])].filter((name) => /\p{L}/u.test(name) && !/^-|:\/\//.test(name));
}
