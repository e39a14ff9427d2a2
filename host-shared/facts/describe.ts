import { stripVTControlCharacters } from "node:util";
import { excerpt, type Call, type Facts } from "../../kernel/index.ts";
import { textOf } from "../json.ts";
import { clip } from "../text/layout.ts";
import { describeEdits } from "./edits.ts";
import { findInstructions } from "./instructions.ts";
import { displayPath, resolvePath } from "./paths.ts";
import { describeRead } from "./read.ts";
import { describeShell, possiblePathsOf } from "./shell/describe-shell.ts";
import { exitCodeOf } from "./shell/output.ts";
import { argument, roleOf, type ToolRole } from "./tool-names.ts";

/** A call under its agent's own names, with what the host knows besides. */
export interface HostCall extends Call {
  /** The folder that the call ran in, where the host recorded it. A session can move. */
  readonly directory?: string | undefined;
  /** True where the read tool numbers its lines, so that other text from it is not taken for the file. */
  readonly numbersLines?: boolean | undefined;
}

const LABEL_WIDTH = 80;
/** The arguments that best tell one call of a tool from another, best first. */
const TELLING_ARGUMENTS = ["command", "pattern", "url", "query", "description", "name", "id"];
/** What other plugins and MCP servers call a file argument: `file_path`, `paths`, `filename` and the like. */
const FILE_ARGUMENT = /(path|file|file_?name)s?$/i;
/** An inner call's own result is not known, so it tells only which files were named. */
const UNANSWERED = { providerId: "", result: "", status: "error", attachments: [] } as const;

/** What a call did, in any agent. Relative paths start at `projectDirectory` by default. */
export function describe(call: HostCall, projectDirectory: string): Facts {
  const directory = call.directory ?? projectDirectory;
  const role = roleOf(call.tool);
  const exitCode = role === "shell" || role === "edit" ? exitCodeOf(call) : call.exitCode;
  const failed = call.status === "error" || (exitCode ?? 0) !== 0;
  const particular = describeByRole(call, role, directory, failed);
  const inner = (call.innerCalls ?? []).map((each) => describe({ ...UNANSWERED, ...each }, directory));
  const all = (list: "changes" | "paths" | "possiblePaths"): string[] => [
    ...new Set([particular, ...inner].flatMap((each) => each[list] ?? [])),
  ];
  const facts = {
    kind: "other" as const,
    reads: [],
    textArguments: [],
    quotes: [],
    written: [],
    ...particular,
    failed,
    changes: all("changes"),
    paths: all("paths"),
    ...(inner.length > 0 && {
      innerTools: [...new Set(call.innerCalls?.map(({ tool }) => tool))],
      possiblePaths: all("possiblePaths"),
    }),
  };
  const subject = inner.map(({ label }) => label).join(", ") || subjectOf(call, facts, directory);
  return { ...facts, label: oneLine(`${call.tool} ${subject}`) };
}

function describeByRole(call: HostCall, role: ToolRole, directory: string, failed: boolean): Partial<Facts> {
  const { tool, input, result } = call;
  const file = textOf(argument(input, "file"));
  if (role === "read" && file) return describeRead(call, resolvePath(directory, file), call.numbersLines);
  const instructions = findInstructions(tool, role, result);
  const added = instructions && { instructions };
  if (role === "shell") return { ...describeShell(call, directory, failed), ...added };
  if (role === "write" || role === "edit")
    return { kind: role, ...describeEdits(call, directory, failed), ...added };
  const possiblePaths = possiblePathsOf(call, directory);
  return {
    kind: role,
    ...(possiblePaths.length > 0 && { possiblePaths }),
    paths: namedFiles(input).map((name) => resolvePath(directory, name)),
    ...added,
  };
}

function namedFiles(input: Call["input"]): string[] {
  return Object.entries(input)
    .flatMap(([name, value]) => (FILE_ARGUMENT.test(name) ? value : []))
    .map(textOf)
    .filter(Boolean);
}

function subjectOf(
  { input }: Call,
  { command, reads, paths }: Omit<Facts, "label">,
  directory: string,
): string {
  const telling = command || TELLING_ARGUMENTS.map((name) => textOf(input[name])).find(Boolean);
  if (telling !== undefined) return telling;
  const files = paths.map((path) => displayPath(directory, path)).join(", ");
  const span = reads[0]?.whole ? undefined : reads[0]?.span;
  return span ? `${files}:${span.first}-${span.last}` : files;
}

function oneLine(text: string): string {
  // Measuring all of a long command would be slow.
  const start = stripVTControlCharacters(excerpt(text, 0, 4 * LABEL_WIDTH));
  return clip(
    start
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .toWellFormed(),
    LABEL_WIDTH,
  );
}
