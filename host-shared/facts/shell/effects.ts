/** What a command line does with files, as far as its text tells. */
import type { Invocation } from "./command.ts";
import { changesFolder } from "./folders.ts";
import { narrow, readPrinting, type Window } from "./line-printers.ts";
import {
  isCaption,
  namedFiles,
  onlyFilters,
  onlySearches,
  possibleFiles,
  showsUnnamedFiles,
} from "./programs.ts";
import { readScript, type Pipeline, type Script } from "./script.ts";
import {
  ANY_FILE,
  isAbsolute,
  looksLikePath,
  namesIn,
  pathsOf,
  patternsOf,
  UNKNOWN,
  type Place,
} from "./words.ts";
import { changedFiles } from "./writers.ts";

export interface ShellEffects {
  /** One entry for each pipeline that may print something. All but `other` are safe to repeat. */
  readonly outputs: readonly Output["kind"][];
  readonly printed: readonly PrintedFile[];
  readonly changes: readonly string[];
  readonly paths: readonly string[];
  /** Patterns for the files that it may have shown besides. */
  readonly possiblePaths: readonly string[];
}

export interface PrintedFile {
  readonly path: string;
  /** The lines asked for. Absent where a filter or a condition leaves them unknown. */
  readonly window: Window | undefined;
  /** True when the result would not say that the file is missing. */
  readonly hidesErrors: boolean;
}

interface Output {
  readonly kind: "file" | "search" | "caption" | "other";
  readonly printed: readonly PrintedFile[];
}

/** With more candidates than this, it may have shown any file. */
const MAX_POSSIBLE_PATHS = 500;
const OTHER: Output = { kind: "other", printed: [] };
/** Options that give a program a folder of its own. */
const FOLDER_FOLLOWS = /^(?:-C|--cwd|--dir|--directory|--prefix|-WorkingDirectory)$/;

export function shellEffects(command: string, directory: string): ShellEffects {
  const script = readScript(command, directory);
  const { pipelines, foreignTexts, isPlain, isCut } = script;
  const isReadable = !isCut && foreignTexts.length === 0;
  const named = pipelines.flatMap((each) => (each.place.isGuess ? [] : pathsIn(each, wordsForFiles)));
  const changesBy = pipelines.map((pipeline) => changesOf(pipeline, script));
  const lastChange = new Map(changesBy.flatMap((paths, index) => paths.map((path) => [path, index])));
  const changes = [...lastChange.keys()];

  const outputs = pipelines.flatMap((pipeline, index) => {
    if (pipeline.view === "captured" || isSilentMove(pipeline)) return [];
    const { kind, printed } = outputOf(pipeline);
    const isCurrent = ({ path }: PrintedFile): boolean => isReadable && (lastChange.get(path) ?? -1) < index;
    return {
      kind,
      printed: printed.map((file) => (isCurrent(file) ? file : { ...file, window: undefined })),
    };
  });
  const paths = [...new Set([...changes, ...named])];
  return {
    outputs: [...outputs.map(({ kind }) => kind), ...(isPlain && isReadable ? [] : ["other" as const])],
    printed: outputs.flatMap(({ printed }) => printed),
    changes,
    paths,
    possiblePaths: possiblePathsOf(script, directory),
  };
}

function wordsForFiles(invocation: Invocation): string[] {
  return [...invocation.inputs, ...namedFiles(invocation)];
}

function pathsIn({ stages, place }: Pipeline, wordsOf: (stage: Invocation) => readonly string[]): string[] {
  return pathsOf(stages.flatMap(wordsOf), place);
}

function isSilentMove({ stages }: Pipeline): boolean {
  return stages.length === 1 && stages.every(({ program, args }) => program === "cd" && !args.includes("-"));
}

function changesOf(pipeline: Pipeline, { pipelines }: Script): string[] {
  const words = pipeline.stages.flatMap(changedFiles);
  const known = pathsOf(words, pipeline.place);
  if (!words.some((word) => word.includes(UNKNOWN))) return known;
  // The name comes from a loop, a variable, a substitution or the program before.
  const sources = pipelines.filter(
    (each) => each === pipeline || each.view === "captured" || !each.stages[0]?.program,
  );
  const offered = ({ values, args }: Invocation): string[] => [...values, ...args].filter(looksLikePath);
  return [...known, ...sources.flatMap((each) => pathsIn(each, offered))];
}

function outputOf({ stages, place, view }: Pipeline): Output {
  const [source, ...filters] = stages;
  if (!source || stages.some(({ isDiverted }) => isDiverted)) return OTHER;
  const isPlain = stages.every((stage) => stage.isPlain && !stage.args.some((arg) => arg.includes(UNKNOWN)));
  const printing = readPrinting(source.program, source.args);
  if (!printing) {
    if (filters.length === 0 && (isCaption(source) || changesFolder(source.program)))
      return { kind: "caption", printed: [] };
    return isPlain && onlySearches(source) && filters.every(onlyFilters)
      ? { kind: "search", printed: [] }
      : OTHER;
  }

  const files = printing.files.length > 0 ? printing.files : source.inputs.slice(-1);
  const paths = place.isGuess ? pathsOf(files.filter(isAbsolute), place) : pathsOf(files, place);
  const narrowings = filters.map(({ program, args, inputs, inputText }) => {
    const narrowing = readPrinting(program, args);
    return narrowing?.files.length === 0 && inputs.length === 0 && inputText === undefined
      ? narrowing
      : undefined;
  });
  const isUnderstood =
    isPlain && paths.length > 0 && paths.length === files.length && narrowings.every(Boolean);
  // Both a filter and `sed` count on from one file into the next.
  const countsAcrossFiles = files.length > 1 && (filters.length > 0 || source.program === "sed");
  const windows =
    isUnderstood && view === "certain" && !countsAcrossFiles
      ? narrowings.reduce((left, next) => narrow(left, next?.windows), printing.windows)
      : undefined;
  const { hidesErrors } = source;
  return {
    kind: isUnderstood ? "file" : "other",
    printed: paths.flatMap((path) =>
      (windows ?? [undefined]).map((window) => ({ path, window, hidesErrors })),
    ),
  };
}

function possiblePathsOf({ pipelines, foreignTexts, isCut }: Script, directory: string): string[] {
  if (isCut || pipelines.some(({ stages }) => stages.some(showsUnnamedFiles))) return [ANY_FILE];
  const groups = [
    ...pipelines.flatMap(({ stages, place }) =>
      stages.map((stage) => ({
        names: [...stage.inputs, ...possibleFiles(stage)],
        places: placesOf(stage, place),
      })),
    ),
    ...foreignTexts.map((text) => ({ names: namesIn(text), places: [{ directory, isGuess: false }] })),
  ];
  if (groups.reduce((count, { names }) => count + names.length, 0) > MAX_POSSIBLE_PATHS) return [ANY_FILE];
  const patterns = groups.flatMap(({ names, places }) => {
    // A script for another shell may change its folder.
    const moves = names.some(changesFolder);
    return places.flatMap((place) => patternsOf(names, moves ? { ...place, isGuess: true } : place));
  });
  return [...new Set(patterns)];
}

function placesOf({ args }: Invocation, place: Place): Place[] {
  const folder = args.find((_, index) => FOLDER_FOLLOWS.test(args[index - 1] ?? ""));
  if (folder === undefined) return [place];
  const [directory] = pathsOf([folder], place);
  return [place, directory === undefined ? { ...place, isGuess: true } : { ...place, directory }];
}
