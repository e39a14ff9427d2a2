/** What well-known programs do with their arguments. Any other may print any file that it is given. */
import type { Invocation } from "./command.ts";
import { changesFolder } from "./folders.ts";
import { readPrinting } from "./line-printers.ts";
import { readSed } from "./sed.ts";
import { looksLikePath, namesIn, operands, UNKNOWN } from "./words.ts";

const NONE = /(?!)/;

/** Each program that only looks, with the arguments that make it write or run something. */
const SEARCHERS = table({ "grep egrep fgrep": NONE, ag: /^--pager/, rg: /^--(?:pre|hostname-bin)(?:=|$)/ });
const LISTERS = table({
  ls: NONE,
  tree: /^-[a-zA-Z]*[oR]/,
  fd: /^-[a-zA-Z]*[xX]|^--exec/,
  find: /^-(?:delete|exec|execdir|ok|okdir|fprint0?|fprintf|fls)$/,
});
const FILTERS = table({
  "wc cut tr column tac rev jq": NONE,
  sort: /^-[a-zA-Z]*o|^--(?:o|com)/,
  uniq: /^[^-\d]/,
});

/** They print their own words, or nothing. */
const CAPTIONS = new Set(["echo", "printf", "true", ":"]);
const INTERPRETER = /^(?:node|bun|deno|tsx|python[\d.]*|ruby|perl|php|(?:ba|z|da)?sh)$/;
const CODE_FOLLOWS = /^(?:-[a-z]*[ce]|-p|--eval|--print|eval)$/;
const SEARCH_OPTION_WITH_VALUE = /^(-[ABCmgtTef]|--(glob|type|include|exclude|context|max-count|regexp))$/;
const PATTERN_OPTION = /^(?:-[ef]|--regexp|--files$)/;
/** What follows them is prose. */
const MESSAGE_OPTION = /^(?:-a?m|--message|--body|--title|--description)$/;

export function isCaption({ program }: Invocation): boolean {
  return CAPTIONS.has(program);
}

/** True for a search or a listing that changes nothing, so that it is safe to repeat. */
export function onlySearches({ program, args }: Invocation): boolean {
  return isHarmless(SEARCHERS.get(program) ?? LISTERS.get(program), args);
}

/** True for a program that only passes on some of its input. */
export function onlyFilters(invocation: Invocation): boolean {
  const { program, args } = invocation;
  return !!readPrinting(program, args) || onlySearches(invocation) || isHarmless(FILTERS.get(program), args);
}

/** The arguments that are files beyond reasonable doubt. */
export function namedFiles({ program, args }: Invocation): readonly string[] {
  if (SEARCHERS.has(program) || program === "fd") {
    const words = operands(args, SEARCH_OPTION_WITH_VALUE);
    return program !== "fd" && args.some((arg) => PATTERN_OPTION.test(arg)) ? words : words.slice(1);
  }
  if (program === "sed") return readSed(args).files;
  if (CAPTIONS.has(program) || changesFolder(program)) return [];
  return readPrinting(program, args)?.files ?? operands(args).filter(looksLikePath);
}

/** Every word that may be the name of a file whose text the program shows. */
export function possibleFiles(invocation: Invocation): readonly string[] {
  const { program, args, values } = invocation;
  const assigned = values.flatMap((value) => [value, ...namesIn(value)]);
  if (isCaption(invocation) || changesFolder(program)) return assigned;
  if (LISTERS.has(program) && onlySearches(invocation)) return assigned;
  if (SEARCHERS.has(program)) {
    const globs = args.filter(
      (arg, index) =>
        /^--(?:glob|include)=/.test(arg) || /^(?:-g|--glob|--include)$/.test(args[index - 1] ?? ""),
    );
    return [...assigned, ...namedFiles(invocation), ...globs.flatMap(namesIn)];
  }
  if (program === "sed" && readSed(args).onlyPrints) return [...assigned, ...namedFiles(invocation)];
  const words = args.filter((_, index) => !MESSAGE_OPTION.test(args[index - 1] ?? ""));
  const code = INTERPRETER.test(program) ? namesIn(invocation.inputText ?? "").filter(looksLikePath) : [];
  return [
    ...assigned,
    ...operands(words).filter((word) => !word.includes("\n")),
    ...words.flatMap(namesIn),
    ...code,
  ];
}

/** True for a program that shows files whose names the command line does not hold. */
export function showsUnnamedFiles(invocation: Invocation): boolean {
  const { program, args, inputs } = invocation;
  if (program === "xargs" || program === "find" || program === "fd") {
    return args.some((arg) => readPrinting(arg, []) !== undefined);
  }
  if (/(?:pwsh|powershell)(?:\.exe)?$/i.test(program))
    return args.some((arg) => /^-e(?:c|nc\w*)?$/i.test(arg));
  const files = SEARCHERS.has(program) ? namedFiles(invocation) : (readPrinting(program, args)?.files ?? []);
  return [...files, ...inputs].some((file) => file.endsWith(UNKNOWN));
}

/** The program text that an interpreter gets in an argument or on its input. */
export function inlineCode({ program, args, inputText }: Invocation): string | undefined {
  if (!INTERPRETER.test(program)) return undefined;
  return args.find((_, index) => CODE_FOLLOWS.test(args[index - 1] ?? "")) ?? inputText;
}

function isHarmless(harmful: RegExp | undefined, args: readonly string[]): boolean {
  return harmful !== undefined && !args.some((arg) => harmful.test(arg));
}

/** A key holds one name, or several with spaces between them. */
export function table<Value>(rows: Record<string, Value>): ReadonlyMap<string, Value> {
  return new Map(
    Object.entries(rows).flatMap(([names, value]) => names.split(" ").map((name) => [name, value])),
  );
}
