/** What the arguments of a write, an edit or a patch ask for. */
import type { Call, Facts, Replacement } from "../../kernel/index.ts";
import { isRecord, textOf } from "../json.ts";
import { readPatch } from "./patch.ts";
import { resolvePath } from "./paths.ts";
import { argument, argumentName, roleOf } from "./tool-names.ts";

export interface FileEdit {
  /** As the model wrote it. */
  readonly file: string;
  /** The top-level argument that holds the new lines. */
  readonly argument: string;
  readonly added: readonly string[];
  /** Existing lines that are replaced, or given as context. */
  readonly quoted: readonly string[];
  /** Absent where the arguments do not tell all that happens to the file. */
  readonly replacements?: readonly Omit<Replacement, "path">[] | undefined;
}

type Input = Call["input"];

const TEXT_ARGUMENTS = ["content", "before", "after", "edits", "patch"] as const;

export function describeEdits({ tool, input }: Call, directory: string, failed: boolean): Partial<Facts> {
  const edits = readEdits(tool, input)
    .filter(({ file }) => file !== "")
    .map((edit) => ({ ...edit, path: resolvePath(directory, edit.file) }));
  const paths = edits.map(({ path }) => path);
  const applied = failed ? [] : edits;
  const unknown = new Set(applied.filter(({ replacements }) => !replacements).map(({ path }) => path));
  const replacements = applied
    .filter(({ path }) => !unknown.has(path))
    .flatMap(({ path, replacements = [] }) => replacements.map((each) => ({ path, ...each })));
  return {
    paths,
    changes: paths,
    written: applied
      .filter(({ added }) => added.length > 0)
      .map(({ path, argument, added }) => ({ path, argument, text: added.join("\n") })),
    quotes: edits.flatMap(({ quoted }) => quoted).filter((line) => line.trim() !== ""),
    textArguments: TEXT_ARGUMENTS.flatMap((role) => argumentName(input, role) ?? []),
    ...(replacements.length > 0 && { replacements }),
  };
}

/** Empty for a tool that changes no file. */
export function readEdits(tool: string, input: Input): FileEdit[] {
  const role = roleOf(tool);
  const file = textOf(argument(input, "file"));
  if (role === "write") {
    return [{ file, argument: "content", added: linesOf(argument(input, "content")), quoted: [] }];
  }
  if (role !== "edit") return [];

  const patch = argumentName(input, "patch");
  if (patch) return readPatch(linesOf(input[patch])).map((edit) => ({ ...edit, argument: patch }));

  const own = { ...readReplacement(input, file), argument: argumentName(input, "after") ?? "" };
  const listed = argument(input, "edits");
  if (listed === undefined) return [own];
  const edits = (Array.isArray(listed) && listed.length > 0 ? listed : [{}]).map((edit) => ({
    ...readReplacement(isRecord(edit) ? edit : {}, file),
    argument: "edits",
  }));
  return own.argument ? [...edits, own] : edits;
}

function readReplacement(edit: Input, file: string): Omit<FileEdit, "argument"> {
  const [before, after] = [argument(edit, "before"), argument(edit, "after")];
  const isPlain = typeof before === "string" && typeof after === "string";
  const everywhere = argument(edit, "everywhere") === true;
  return {
    file: textOf(argument(edit, "file")) || file,
    added: linesOf(after),
    quoted: linesOf(before),
    replacements: isPlain ? [{ before, after, ...(everywhere && { everywhere }) }] : undefined,
  };
}

function linesOf(value: unknown): string[] {
  return typeof value === "string" && value !== "" ? value.split(/\r?\n/) : [];
}
