import { isRecord, textOf } from "../json.ts";
import { roleOf } from "./tool-names.ts";

/** What the arguments of a write, an edit or a patch ask for. */
export interface FileEdit {
  /** As the model wrote them. */
  readonly files: readonly string[];
  readonly added: readonly string[];
  readonly quoted: readonly string[];
  readonly textArguments: readonly string[];
}

type Input = Readonly<Record<string, unknown>>;

const TEXT_ARGUMENTS = ["content", "oldString", "newString", "edits", "patchText"];
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):/;

/** Undefined for a tool that changes no file. */
export function readFileEdit(tool: string, input: Input): FileEdit | undefined {
  const role = roleOf(tool);
  if (role !== "write" && role !== "edit") return undefined;
  const edits = [input, ...(Array.isArray(input.edits) ? input.edits.filter(isRecord) : [])];
  const patch = linesOf(input.patchText);
  const patchLines = (marks: RegExp): string[] =>
    patch.filter((line) => marks.test(line)).map((line) => line.slice(1));
  const patched = patch.filter((line) => PATCH_HEADER.test(line));
  return {
    files: [
      ...edits.map(pathArgument),
      ...patched.map((line) => line.replace(PATCH_HEADER, "").trim()),
    ].filter(Boolean),
    added: [...edits.flatMap((edit) => linesOf(edit.content ?? edit.newString)), ...patchLines(/^\+/)],
    quoted: [...edits.flatMap((edit) => linesOf(edit.oldString)), ...patchLines(/^[- ]/)],
    textArguments: TEXT_ARGUMENTS.filter((name) => name in input),
  };
}

/** OpenCode 1 calls it `filePath`, OpenCode 2 `path`. Empty if there is none. */
export function pathArgument(input: Input): string {
  return textOf(input.filePath) || textOf(input.path);
}

function linesOf(value: unknown): string[] {
  return typeof value === "string" && value !== "" ? value.split(/\r?\n/) : [];
}
