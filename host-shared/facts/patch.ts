/** The `*** Begin Patch` format, in which GPT models edit files. */
import type { Replacement } from "../../kernel/index.ts";

export interface PatchedFile {
  readonly file: string;
  readonly added: readonly string[];
  readonly quoted: readonly string[];
  /** One for each hunk. Absent for a file that is deleted or moved, or whose hunks are not understood. */
  readonly replacements: readonly Omit<Replacement, "path">[] | undefined;
}

interface Section {
  readonly action: string;
  readonly file: string;
  readonly hunks: string[][];
}

const HEADER = /^\*\*\* (?:(Add|Update|Delete) File|Move to):/;
const FRAME = /^\*\*\* (?:Begin Patch|End Patch|End of File)\s*$/;

export function readPatch(lines: readonly string[]): PatchedFile[] {
  return sectionsOf(lines).map((section) => ({
    file: section.file,
    added: linesMarked("+", section.hunks.flat()),
    quoted: linesMarked("- ", section.hunks.flat()),
    replacements: replacementsOf(section),
  }));
}

function sectionsOf(lines: readonly string[]): Section[] {
  const sections: Section[] = [];
  const end = lines.findLastIndex((line) => line.startsWith("*** End Patch"));
  for (const line of end < 0 ? lines : lines.slice(0, end)) {
    const [header, action = "Move"] = HEADER.exec(line) ?? [];
    const hunks = sections.at(-1)?.hunks;
    if (header) sections.push({ action, file: line.slice(header.length).trim(), hunks: [[]] });
    else if (line.startsWith("@@")) hunks?.push([]);
    else if (!FRAME.test(line)) hunks?.at(-1)?.push(line);
  }
  return sections;
}

function replacementsOf({ action, hunks }: Section): PatchedFile["replacements"] {
  // Models set hunks apart with empty lines. Within one, agents disagree on what an empty line means.
  const bodies = hunks
    .map((hunk) => hunk.slice(0, hunk.findLastIndex(Boolean) + 1))
    .filter((body) => body.length > 0);
  const lines = bodies.flat();
  if (action === "Add" && lines.every((line) => line.startsWith("+"))) {
    return [{ before: "", after: lines.map((line) => `${line.slice(1)}\n`).join("") }];
  }
  if (action !== "Update" || lines.length === 0 || !lines.every((line) => /^[-+ ]/.test(line))) return;

  const replacements = bodies.map((body) => {
    const after = linesMarked("+ ", body);
    // Lines that give way to nothing take their line break with them.
    const before = [...linesMarked("- ", body), ...(after.length === 0 ? [""] : [])];
    return { before: before.join("\n"), after: after.join("\n") };
  });
  // A hunk that quotes nothing does not say where it goes.
  return replacements.every(({ before }) => before !== "") ? replacements : undefined;
}

function linesMarked(marks: string, lines: readonly string[]): string[] {
  return lines.filter((line) => line !== "" && marks.includes(line.charAt(0))).map((line) => line.slice(1));
}
