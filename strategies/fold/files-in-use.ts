/** Chooses the files whose text a digest carries on, and lays that text out. */
import type { DigestSection, HistoryStep, Snapshot, ToolCall } from "../../kernel/strategy-api.ts";
import { addTo } from "../support/groups.ts";
import { latest, memoize } from "../support/memoize.ts";
import { isNamedIn } from "../support/working-set.ts";
import { changesUnnamed, mayChange, viewOf, wholeText, type FileView } from "./file-view.ts";
import { isTelling, type Passage } from "./passages.ts";

/** The size of text for which `fileSteps` is stated. */
const TYPICAL_CHARACTERS = 5000;
/** The chance that a text is needed again grows more slowly than its size, so a large one goes sooner. */
const SIZE_EXPONENT = 0.3;
/** Of the time that an edited file gets. */
const PATIENCE = { neverEdited: 0.15, most: 3 };
/** Of the room, for files that were never edited: most of what an agent looks through, it never needs again. */
const ONLY_READ_SHARE = 0.65;
/** Around each edit, when not all of the file is carried. */
const CONTEXT_LINES = 10;

/** One way to carry a file. */
interface Excerpt {
  readonly sections: readonly DigestSection[];
  readonly characters: number;
}

interface Use {
  /** Model steps since a call or the prompt last named the file. */
  idle: number;
  isEdited: boolean;
  /** True when a step that stays shows all of it. */
  isShown: boolean;
}

const callsByFile = latest<HistoryStep, Map<string, ToolCall[]>>();
const excerptsOf = latest<FileView, Excerpt[]>();

/** The likeliest to be needed come first: all that is known of a file, or else the parts that were edited. */
export function filesInUse(
  run: readonly HistoryStep[],
  { steps }: Snapshot,
  fileSteps: number,
  characters: number,
): DigestSection[] {
  const folded = callsByFile(run[0]!, [run.at(-1), run.length], () => {
    const groups = new Map<string, ToolCall[]>();
    for (const call of run.flatMap(({ calls }) => calls)) {
      if (!changesUnnamed(call)) for (const path of filesOf(call)) addTo(groups, path, call);
      else
        for (const path of new Set([...groups.keys(), ...filesOf(call)])) {
          if (filesOf(call).includes(path) || mayChange(call, path)) addTo(groups, path, call);
        }
    }
    return groups;
  });
  const uses = usesOf(folded, steps, run.length);
  const wanted = [...folded].flatMap(([path, calls]) => {
    const { idle, isEdited, isShown } = uses.get(path)!;
    const patience = fileSteps * (isEdited ? 1 : PATIENCE.neverEdited);
    if (isShown || idle > PATIENCE.most * patience) return [];
    const view = viewOf(path, calls);
    const staleness = (excerpt: Excerpt): number =>
      (idle + 1) / (patience * (TYPICAL_CHARACTERS / excerpt.characters) ** SIZE_EXPONENT);
    const excerpts = excerptsOf(view, [path], () => toExcerpts(path, view, calls)).filter(
      (excerpt) => staleness(excerpt) <= 1,
    );
    return excerpts[0] ? { excerpts, isEdited, staleness: staleness(excerpts[0]) } : [];
  });

  let room = characters;
  let roomIfOnlyRead = ONLY_READ_SHARE * characters;
  return wanted
    .sort((a, b) => a.staleness - b.staleness)
    .flatMap(({ excerpts, isEdited }) => {
      const free = isEdited ? room : Math.min(room, roomIfOnlyRead);
      const fitting = excerpts.find((excerpt) => excerpt.characters <= free);
      room -= fitting?.characters ?? 0;
      if (!isEdited) roomIfOnlyRead -= fitting?.characters ?? 0;
      return fitting?.sections ?? [];
    });
}

function usesOf(
  folded: ReadonlyMap<string, unknown>,
  steps: readonly HistoryStep[],
  runLength: number,
): Map<string, Use> {
  const uses = new Map(
    [...folded.keys()].map((path) => [path, { idle: Infinity, isEdited: false, isShown: false }]),
  );
  for (const [at, { calls, age }] of steps.entries()) {
    for (const call of calls) {
      for (const path of filesOf(call)) {
        const use = uses.get(path);
        if (!use) continue;
        use.idle = age;
        use.isEdited ||= call.facts.changes.includes(path);
        use.isShown ||=
          at >= runLength && !call.fresh && call.shown.hidden.length === 0 && wholeText(call, path);
      }
    }
  }
  const prompt = steps.findLast(({ role }) => role === "user");
  for (const [path, use] of uses)
    if (prompt && prompt.age < use.idle && isNamedIn(prompt, path)) use.idle = prompt.age;
  return uses;
}

const filesOf = memoize(({ facts }: ToolCall): string[] => [
  ...new Set([...facts.reads.map(({ path }) => path), ...facts.changes]),
]);

/** The larger first. */
function toExcerpts(path: string, view: FileView, calls: readonly ToolCall[]): Excerpt[] {
  const replacements = calls
    .flatMap(({ facts }) => facts.replacements ?? [])
    .filter((each) => each.path === path && each.before !== "");
  const edited = new Set(replacements.flatMap(({ after }) => after.split("\n")).filter(isTelling));
  const around = view.passages.flatMap((passage) => aroundLines(passage, edited));
  return [view, { ...view, passages: around, isWhole: false }]
    .filter(({ passages }) => passages.length > 0)
    .map((part) => {
      const sections = part.passages.map((passage, at) => ({
        title: titleOf(path, part, passage, at),
        text: passage.lines.join("\n"),
      }));
      const lines = part.passages.reduce((count, passage) => count + passage.lines.length, 0);
      return {
        sections,
        characters:
          2 * lines + sections.reduce((length, { title, text }) => length + title.length + text.length, 0),
      };
    });
}

function aroundLines({ lines, first }: Passage, wanted: ReadonlySet<string>): Passage[] {
  const ranges: { start: number; end: number }[] = [];
  for (const [at, line] of lines.entries()) {
    if (!wanted.has(line)) continue;
    const range = { start: Math.max(0, at - CONTEXT_LINES), end: at + CONTEXT_LINES + 1 };
    const last = ranges.at(-1);
    if (last && range.start <= last.end + CONTEXT_LINES) last.end = range.end;
    else ranges.push(range);
  }
  return ranges.map(({ start, end }) => ({
    lines: lines.slice(start, end),
    first: first === undefined ? undefined : first + start,
  }));
}

function titleOf(
  path: string,
  { isWhole, outdatedBy }: FileView,
  { first, lines }: Passage,
  position: number,
): string {
  const isNumbered = first !== undefined && outdatedBy === undefined;
  const part = isWhole
    ? "All"
    : isNumbered
      ? `Lines ${first}-${first + lines.length - 1}`
      : position > 0
        ? "Another part"
        : "A part";
  if (position > 0) return `${part} of that file${outdatedBy === undefined ? "" : ", perhaps outdated too"}`;
  return `${part} of ${path}, ${outdatedBy === undefined ? "with the edits up to here" : `perhaps outdated: it may have had other changes by #${outdatedBy}`}`;
}
