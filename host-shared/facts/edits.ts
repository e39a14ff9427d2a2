/** What the arguments of a write, an edit or a patch ask for. */
import { isRecord, textOf } from "../json.ts";
import { roleOf } from "./tool-names.ts";

export interface FileEdit {
  /** As the model wrote it. */
  readonly file: string;
  /** The top-level argument that holds the new lines. */
  readonly argument: string;
  readonly added: string[];
  /** Existing lines that are replaced, or given as context. */
  readonly quoted: string[];
}

type Input = Readonly<Record<string, unknown>>;

export const TEXT_ARGUMENTS = ["content", "oldString", "newString", "edits", "patchText"];
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):/;

/** Empty for a tool that changes no file. */
export function readEdits(tool: string, input: Input): FileEdit[] {
  const role = roleOf(tool);
  if (role !== "write" && role !== "edit") return [];
  if ("patchText" in input) return readPatch(linesOf(input.patchText));

  const toEdit = (edit: Input, argument: string): FileEdit => ({
    file: pathArgument(edit) || pathArgument(input),
    argument,
    added: linesOf(edit.content ?? edit.newString),
    quoted: linesOf(edit.oldString),
  });
  const listed = Array.isArray(input.edits) ? input.edits.filter(isRecord) : [];
  return [
    toEdit(input, role === "write" ? "content" : "newString"),
    ...listed.map((edit) => toEdit(edit, "edits")),
  ];
}

/** OpenCode 1 calls it `filePath`, OpenCode 2 `path`. Empty if there is none. */
export function pathArgument(input: Input): string {
  return textOf(input.filePath) || textOf(input.path);
}

function readPatch(lines: readonly string[]): FileEdit[] {
  const edits: FileEdit[] = [];
  for (const line of lines) {
    if (PATCH_HEADER.test(line)) {
      edits.push({
        file: line.replace(PATCH_HEADER, "").trim(),
        argument: "patchText",
        added: [],
        quoted: [],
      });
    } else if (line.startsWith("+")) {
      edits.at(-1)?.added.push(line.slice(1));
    } else if (line.startsWith("-") || line.startsWith(" ")) {
      edits.at(-1)?.quoted.push(line.slice(1));
    }
  }
  return edits;
}

function linesOf(value: unknown): string[] {
  return typeof value === "string" && value !== "" ? value.split(/\r?\n/) : [];
}
