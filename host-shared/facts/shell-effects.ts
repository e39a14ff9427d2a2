/** What a command line does with files, as far as its text tells. */
import { editsInPlace, operands, readPrinting, readSed, type Window } from "./line-printers.ts";
import { resolvePath } from "./paths.ts";
import { parseShell, type Budget, type Stage } from "./shell-syntax.ts";

export interface ShellEffects {
  /** One entry for each pipeline that may print something. */
  readonly outputs: ("file" | "search" | "caption" | "other")[];
  readonly printed: PrintedFile[];
  readonly changes: string[];
  readonly paths: string[];
}

export interface PrintedFile {
  readonly path: string;
  /** The lines asked for. Absent where a filter or a condition leaves them unknown. */
  readonly window: Window | undefined;
}

interface Invocation extends Stage {
  readonly program: string;
  readonly args: readonly string[];
}

/** Words and operators. A quoted text or a here-document counts as one, however long it is. */
const MAX_TOKENS = 2000;
const MAX_PATH_LENGTH = 1024;
const PREFIX = /^(\w+=|(sudo|env|time|command|exec|if|then|else|fi|do|done|[{}!])$)/;
const SHELLS = new Set(["sh", "bash", "zsh", "dash"]);
const PATTERN_FIRST = new Set(["grep", "egrep", "rg", "ag", "fd"]);
const LISTERS = new Set(["find", "ls", "tree"]);
const CAPTIONS = new Set(["echo", "printf", "true"]);
const WRITERS = new Set(["tee", "rm", "mv", "touch"]);
const QUOTED_SUBSTITUTION = /\$\(([^()]*)\)/g;
const SEARCH_OPTION_WITH_VALUE = /^(-[ABCmgtT]|--(glob|type|include|exclude|context|max-count))$/;

export function shellEffects(script: string, directory: string): ShellEffects {
  const effects = noEffects();
  const budget = { tokens: MAX_TOKENS };
  addScript(effects, script, directory, budget);
  if (budget.tokens < 0) {
    // The rest would hold the host up, and may have printed any file.
    effects.outputs.push("other");
    effects.printed.push({ path: "/**", window: undefined });
  }
  return effects;
}

function noEffects(): ShellEffects {
  return { outputs: [], printed: [], changes: [], paths: [] };
}

function addScript(effects: ShellEffects, script: string, start: string, budget: Budget): void {
  // One per open parenthesis, since a `cd` ends with its subshell.
  const directories = [start];
  for (const { stages, depth, isFallback } of parseShell(script, budget)) {
    directories.splice(depth + 1);
    while (directories.length <= depth) directories.push(directories.at(-1) ?? start);
    const directory = directories[depth] ?? start;
    const invocations = stages.map(toInvocation);
    const [{ program, args } = toInvocation()] = invocations;

    if (program === "cd" || program === "pushd") {
      directories[depth] = resolveAll(directory, operands(args))[0] ?? directory;
    } else if (runsScript(program, args) && stages.length === 1) {
      addScript(effects, args[1] ?? "", directory, budget);
    } else {
      for (const invocation of invocations) {
        addNamedFiles(effects, invocation, directory);
        addInnerScripts(effects, invocation, directory, budget);
      }
      addOutput(effects, invocations, directory, isFallback);
    }
  }
}

function runsScript(program: string, [option = ""]: readonly string[]): boolean {
  return SHELLS.has(program) && /^-l?c$/.test(option);
}

/** `echo "$(cat a)"` and `sh -c 'cat a' | head` name a file, though we cannot tell what they show of it. */
function addInnerScripts(
  effects: ShellEffects,
  { program, args, words }: Invocation,
  directory: string,
  budget: Budget,
): void {
  const inner = noEffects();
  if (runsScript(program, args)) addScript(inner, args[1] ?? "", directory, budget);
  for (const word of words) {
    for (const [, script = ""] of word.matchAll(QUOTED_SUBSTITUTION))
      if (budget.tokens >= 0) addScript(inner, script, directory, budget);
  }
  effects.paths.push(...inner.paths);
}

function toInvocation(stage: Stage = { words: [], inputs: [], outputs: [] }): Invocation {
  const start = stage.words.findIndex((word) => !PREFIX.test(word));
  const [executable = "", ...args] = start < 0 ? [] : stage.words.slice(start);
  return { ...stage, program: executable.slice(executable.lastIndexOf("/") + 1), args };
}

function addNamedFiles(effects: ShellEffects, invocation: Invocation, directory: string): void {
  const changed = resolveAll(directory, [...invocation.outputs, ...changedOperands(invocation)]);
  const named = resolveAll(directory, [...invocation.inputs, ...namedOperands(invocation)]);
  for (const path of changed) effects.changes.push(path);
  for (const path of [...changed, ...named]) effects.paths.push(path);
}

function changedOperands({ program, args }: Invocation): readonly string[] {
  if (program === "sed" && editsInPlace(args)) return readSed(args).files;
  if (program === "cp") return operands(args).slice(-1);
  return WRITERS.has(program) ? operands(args) : [];
}

function namedOperands({ program, args }: Invocation): readonly string[] {
  if (PATTERN_FIRST.has(program)) return operands(args, SEARCH_OPTION_WITH_VALUE).slice(1);
  if (program === "sed") return readSed(args).files;
  if (CAPTIONS.has(program)) return [];
  return readPrinting(program, args)?.files ?? operands(args).filter(looksLikePath);
}

function looksLikePath(word: string): boolean {
  return /[/\\]|\.[a-z]/i.test(word) && !/[\s=(){}]|:\/\//.test(word);
}

function addOutput(
  effects: ShellEffects,
  invocations: readonly Invocation[],
  directory: string,
  isFallback: boolean,
): void {
  const [source, ...filters] = invocations;
  if (!source?.program) return;
  const printing = readPrinting(source.program, source.args);
  const files = [...(printing?.files ?? []), ...source.inputs];
  if (invocations.some(({ outputs }) => outputs.length > 0)) {
    effects.outputs.push("other");
  } else if (printing && files.length > 0) {
    // Both a filter and `sed` count on from one file into the next.
    const countsAcrossFiles = files.length > 1 && (filters.length > 0 || source.program === "sed");
    let windows = isFallback || countsAcrossFiles ? undefined : printing.windows;
    const narrowings = filters.map(({ program, args }) => readPrinting(program, args));
    for (const narrowing of narrowings) windows = narrow(windows, narrowing?.windows);
    for (const path of resolveAll(directory, files)) {
      for (const window of windows ?? [undefined]) effects.printed.push({ path, window });
    }
    effects.outputs.push(narrowings.every(Boolean) ? "file" : "other");
  } else if (PATTERN_FIRST.has(source.program) || LISTERS.has(source.program)) {
    effects.outputs.push("search");
  } else {
    effects.outputs.push(CAPTIONS.has(source.program) && filters.length === 0 ? "caption" : "other");
  }
}

/** The lines of a file that are left when `outer` selects from what `inner` printed. */
function narrow(
  inner: readonly Window[] | undefined,
  outer: readonly Window[] | undefined,
): Window[] | undefined {
  const [only, ...others] = inner ?? [];
  if (!only || others.length > 0 || !outer) return undefined;
  const skipped = only.first - 1;
  return outer
    .map(({ first, last }) => ({ first: first + skipped, last: Math.min(last + skipped, only.last) }))
    .filter(({ first, last }) => first <= last);
}

function resolveAll(directory: string, words: readonly string[]): string[] {
  return words
    .filter((word) => word.length <= MAX_PATH_LENGTH)
    .map((word) =>
      resolvePath(directory, word.replace(/^\$\{?HOME\b\}?/, "~").replace(/^\$\{?PWD\b\}?/, ".")),
    )
    .filter((path) => path.length <= MAX_PATH_LENGTH && !path.startsWith("/dev/"));
}
