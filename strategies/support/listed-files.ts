/** Finds the files that a search, a listing, git or a compiler names, and writes them down briefly. */
import type { ToolCall } from "../../kernel/strategy-api.ts";
import { addTo } from "./groups.ts";

const FILE = /[\p{L}\p{N}_@+.-]*[\p{L}\p{N}_]\.[a-z][a-z\d]{0,5}/u.source;
const FOLDERS = /(?:[A-Z]:)?[\p{L}\p{N}_@+~$.()[\]/-]*\//u.source;
const PATH = `(?<path>(?:${FOLDERS})?${FILE})`;
const NESTED_PATH = `(?<path>${FOLDERS}${FILE})`;

/** Where only a file that exists can stand. Anything else with a dot may be a property or a host's name. */
const IN_ANY_OUTPUT = compile([
  `^\\+\\+\\+ b/${PATH}$`,
  `^(?:(?:[MA][ M]| M|\\?\\?) |[MA]\\t|\\t(?:modified|new file): +)${PATH}$`,
  `^ ${PATH} +\\| +\\d+ \\++-*$`,
  `^${PATH}(?::\\d+:\\d|\\(\\d+,\\d+\\))`,
  `^${NESTED_PATH}(?:$|:\\d+:)`,
]);
const IN_A_SEARCH = compile([`^${PATH}:\\d+:`, `^${NESTED_PATH}:(?! (?:No such|cannot|Permission))`]);
const IN_A_LISTING = compile([`^(?:-[rwxsStT-]{9}.* \\d\\d?(?: \\d\\d:\\d\\d| {2}\\d{4}) )?${PATH}$`]);

/** Most lines have none, and need no closer look. */
const EXTENSION = /\.[a-z]/;
const LISTS_FILES = /(?:^|[;&] *)(?:ls|find|fd|rg --files|git ls-files)\b/;
/** What `ls` prints above each of several folders. */
const FOLDER_HEADING = /^(\S+?)\/?:$/;
/** `git diff --stat` abbreviates long paths. */
const ABBREVIATED = /^\.\.\./;
/** A shorter common folder is not worth another pair of braces. */
const MIN_ROOT_LENGTH = 12;

/** Each path as the result gives it, once. */
export function listedFiles({ facts: { kind, command } }: ToolCall, lines: readonly string[]): string[] {
  const isListing = command === undefined ? kind === "search" : LISTS_FILES.test(command);
  const patterns = [
    ...IN_ANY_OUTPUT,
    ...(kind === "search" ? IN_A_SEARCH : []),
    ...(isListing ? IN_A_LISTING : []),
  ];
  const paths = new Set<string>();
  let folder = "";
  for (const line of lines) {
    const path = EXTENSION.test(line)
      ? patterns.find((pattern) => pattern.test(line))?.exec(line)?.groups?.path
      : undefined;
    if (path && !ABBREVIATED.test(path)) paths.add(path.includes("/") ? path : folder + path);
    const heading = isListing && command !== undefined && !path && FOLDER_HEADING.exec(line);
    if (heading) folder = `${heading[1]}/`;
    else if (!path && line === "") folder = "";
  }
  return [...paths];
}

/** The first `count` paths that fit in about `budget` characters, as in `/app/{src/{a.ts, b.ts}, c.md}`. */
export function pathList(paths: readonly string[], budget: number): { text: string; count: number } {
  const root = commonFolder(paths);
  const folders = new Map<string, string[]>();
  let used = root.length;
  let count = 0;
  for (const path of paths) {
    const cut = path.lastIndexOf("/") + 1;
    const folder = path.slice(root.length, cut);
    used += (folders.has(folder) ? 0 : folder.length) + path.length - cut + 2;
    if (used > budget) break;
    addTo(folders, folder, path.slice(cut));
    count++;
  }
  const groups = [...folders].flatMap(([folder, names]) => within(folder, names));
  return { text: within(root, groups).join(", "), count };
}

function within(folder: string, entries: readonly string[]): readonly string[] {
  if (folder === "" || entries.length === 0) return entries;
  return [entries.length === 1 ? folder + entries[0] : `${folder}{${entries.join(", ")}}`];
}

function commonFolder([first = "", ...rest]: readonly string[]): string {
  let folder = first.slice(0, first.lastIndexOf("/") + 1);
  for (const path of rest) while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  return folder.length >= MIN_ROOT_LENGTH ? folder : "";
}

function compile(sources: readonly string[]): RegExp[] {
  return sources.map((source) => new RegExp(source, "u"));
}
