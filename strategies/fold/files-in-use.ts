/** Chooses the files whose text a digest carries on, and lays that text out. */
import type { DigestSection, Snapshot, ToolCall } from "../../kernel/strategy-api.ts";
import { addTo } from "../support/groups.ts";
import { memoize } from "../support/memoize.ts";
import { viewOf, type FileView, type Passage } from "./file-view.ts";

export interface FileInUse {
  readonly path: string;
  readonly view: FileView;
}

/** The likeliest to be needed come first. */
export function filesInUse(folded: readonly ToolCall[], { steps }: Snapshot, fileSteps: number): FileInUse[] {
  const callsOn = new Map<string, ToolCall[]>();
  for (const call of folded) for (const path of filesOf(call)) addTo(callsOn, path, call);

  const lastNamed = new Map<string, number>();
  const isFolded = new Set(folded);
  for (const { calls, age } of steps) {
    for (const call of calls) {
      for (const path of call.facts.paths) lastNamed.set(path, age);
      if (isFolded.has(call) || call.facts.failed) continue;
      // The steps that stay show all of it themselves.
      if (call.shown.hidden.length === 0 && !call.fresh)
        for (const { path, whole } of call.facts.reads) if (whole) callsOn.delete(path);
      if (call.facts.kind === "write") for (const path of call.facts.changes) callsOn.delete(path);
    }
  }
  const prompt = steps.findLast(({ role }) => role === "user");
  const words = prompt?.texts.join("\n") ?? "";
  const scored = [...callsOn].flatMap(([path, calls]) => {
    const idle = Math.min(
      lastNamed.get(path) ?? Infinity,
      words.includes(nameOf(path)) ? prompt!.age : Infinity,
    );
    if (idle > fileSteps) return [];
    const view = viewOf(path, calls);
    const patience = fileSteps;
    return view.passages.length > 0 && idle <= patience ? [{ path, view, score: idle / patience }] : [];
  });
  return scored.sort((a, b) => a.score - b.score);
}

export function fileSections(
  files: readonly FileInUse[],
  characters: number,
): { sections: DigestSection[]; shown: Set<string> } {
  let room = characters;
  const fitting = files.filter(({ view }) => charactersOf(view) <= room && (room -= charactersOf(view)) >= 0);
  return {
    sections: fitting.flatMap(({ path, view }) =>
      view.passages.map((passage) => ({ title: titleOf(path, view, passage), text: textOf(passage) })),
    ),
    shown: new Set(fitting.map(({ path }) => path)),
  };
}

function titleOf(path: string, { isWhole, outdatedBy }: FileView, { first, lines }: Passage): string {
  const part = isWhole
    ? "All"
    : first === undefined
      ? "A part"
      : `Lines ${first}-${first + lines.length - 1}`;
  return `${part} of ${path}, ${outdatedBy === undefined ? "with the edits up to here" : `OUTDATED: #${outdatedBy} has changed the file since`}`;
}

const filesOf = memoize(({ facts }: ToolCall): string[] => [
  ...new Set([...facts.reads.map(({ path }) => path), ...facts.changes]),
]);
const textOf = memoize(({ lines }: Passage): string => lines.join("\n"));
const charactersOf = memoize(({ passages }: FileView): number =>
  passages.reduce((total, passage) => total + textOf(passage).length + 2 * passage.lines.length, 0),
);

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
