import { stripVTControlCharacters } from "node:util";
import type { Call, Facts } from "../../kernel/index.ts";
import { textOf } from "../json.ts";
import { describeEdits } from "./edits.ts";
import { displayPath, resolvePath } from "./paths.ts";
import { describeRead } from "./read.ts";
import { describeShell } from "./shell.ts";
import { argument, roleOf } from "./tool-names.ts";

export interface OpenCodeCall extends Call {
  /** The folder that the call ran in, where OpenCode recorded it. A session can move. */
  readonly directory?: string | undefined;
}

const MAX_LABEL_LENGTH = 80;
/** The arguments that best tell one call of a tool from another, best first. */
const TELLING_ARGUMENTS = ["command", "pattern", "url", "query", "description", "name", "id"];
/** What other plugins and MCP servers call a file argument: `file_path`, `paths`, `filename` and the like. */
const FILE_ARGUMENT = /(path|file|file_?name)s?$/i;
/** An inner call's own result is not known, so it tells only which files were named. */
const UNANSWERED = { providerId: "", result: "", status: "error", attachments: [] } as const;

/** What a call of either OpenCode line did. Relative paths start at `projectDirectory` by default. */
export function describe(call: OpenCodeCall, projectDirectory: string): Facts {
  const directory = call.directory ?? projectDirectory;
  const failed = call.status === "error" || (call.exitCode ?? 0) !== 0;
  const particular = describeByRole(call, directory, failed);
  const inner = (call.innerCalls ?? []).map((each) => describe({ ...UNANSWERED, ...each }, directory));
  const all = (list: "changes" | "paths"): string[] => [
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
    ...(inner.length > 0 && { innerTools: [...new Set(call.innerCalls?.map(({ tool }) => tool))] }),
  };
  const subject = inner.map(({ label }) => label).join(", ") || subjectOf(call, facts, directory);
  return { ...facts, label: oneLine(`${call.tool} ${subject}`) };
}

function describeByRole(call: Call, directory: string, failed: boolean): Partial<Facts> {
  const { tool, input } = call;
  const role = roleOf(tool);
  if (role === "shell") {
    return describeShell(call, textOf(input.command), resolvePath(directory, textOf(input.workdir)), failed);
  }
  if (role === "write" || role === "edit") return { kind: role, ...describeEdits(call, directory, failed) };
  const file = textOf(argument(input, "file"));
  if (file && role === "read") return describeRead(call, resolvePath(directory, file));
  return { kind: role, paths: namedFiles(input).map((name) => resolvePath(directory, name)) };
}

function namedFiles(input: Call["input"]): string[] {
  return Object.entries(input)
    .flatMap(([name, value]) => (FILE_ARGUMENT.test(name) ? value : []))
    .map(textOf)
    .filter(Boolean);
}

function subjectOf({ input }: Call, { reads, paths }: Omit<Facts, "label">, directory: string): string {
  const telling = TELLING_ARGUMENTS.map((name) => textOf(input[name])).find(Boolean);
  if (telling !== undefined) return telling;
  const files = paths.map((path) => displayPath(directory, path)).join(", ");
  const span = reads[0]?.whole ? undefined : reads[0]?.span;
  return span ? `${files}:${span.first}-${span.last}` : files;
}

function oneLine(text: string): string {
  const plain = stripVTControlCharacters(text.slice(0, 4 * MAX_LABEL_LENGTH));
  const line = plain.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return (line.length > MAX_LABEL_LENGTH ? `${line.slice(0, MAX_LABEL_LENGTH - 1)}…` : line).toWellFormed();
}
