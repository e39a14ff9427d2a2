/** What the calls have shown of one file, with the later edits applied. */
import type { Replacement, ToolCall } from "../../kernel/strategy-api.ts";
import { memoize } from "../support/memoize.ts";
import { isTelling, merge, passagesIn, type Passage } from "./passages.ts";

export interface FileView {
  readonly passages: readonly Passage[];
  readonly isWhole: boolean;
  /** The handle of a call at or before which the file changed in a way that we could not follow. */
  readonly outdatedBy: number | undefined;
}

const UNKNOWN: FileView = { passages: [], isWhole: false, outdatedBy: undefined };

const stepsOf = memoize<ToolCall, Map<string, { before: FileView; after: FileView }>>(() => new Map());

/** `calls` are those that read or change the file, oldest first. Each is worked in once. */
export function viewOf(path: string, calls: readonly ToolCall[]): FileView {
  // Nothing before the latest complete text matters.
  const start = calls.findLastIndex((call) => wholeText(call, path));
  return calls.slice(Math.max(0, start)).reduce((before, call) => {
    const known = stepsOf(call);
    if (known.get(path)?.before !== before) known.set(path, { before, after: withCall(before, path, call) });
    return known.get(path)!.after;
  }, UNKNOWN);
}

/** Commands and agents that change files which they do not name. */
const SWEEPING = {
  tool: /^(?:task|subagent|agent)$/i,
  command: new RegExp(
    [
      /\bgit (?:-C \S+ )?(?:(?:checkout|switch)(?! -[bc] \S+\s*(?:$|[;&|]|2>))|stash(?! (?:list|show))|reset --hard|rebase|merge(?!-)|pull|restore|revert|cherry-pick|apply|am|clean)\b/,
      /(?<![\w/.=-])(?:fmt|format|patch|codemod|lint:fix)(?![\w/.=:-])|--(?:fix|write)\b/,
      /\b(?:write_text|writeFileSync)\(|\bopen\([^)]*['"]w/,
    ]
      .map(({ source }) => source)
      .join("|"),
  ),
};

const isSweeping = memoize(
  ({ tool, facts }: ToolCall): boolean =>
    SWEEPING.tool.test(tool) || (facts.kind === "command" && SWEEPING.command.test(facts.command ?? "")),
);

/** True for a call that may have changed files beyond those that it names. A name may be a folder's. */
export function changesUnnamed(call: ToolCall): boolean {
  return isSweeping(call) || (call.facts.kind === "command" && call.facts.changes.length > 0);
}

export function mayChange(call: ToolCall, path: string): boolean {
  return isSweeping(call) || call.facts.changes.some((folder) => path.startsWith(`${folder}/`));
}

/** True for a call that shows all of the file, or writes all of it. */
export function wholeText(
  { facts: { kind, failed, reads, changes }, attachments }: ToolCall,
  path: string,
): boolean {
  if (failed || attachments.length > 0) return false;
  return kind === "write" ? changes.includes(path) : kind === "read" && reads.length === 1 && reads[0]!.whole;
}

function withCall(view: FileView, path: string, call: ToolCall): FileView {
  const { kind, failed, changes, written, replacements = [] } = call.facts;
  if (mayChange(call, path)) return { ...view, outdatedBy: call.handle };
  if (!changes.includes(path)) return failed ? view : withRead(view, path, call);
  if (failed && kind !== "command") return view;
  const content = kind === "write" && written.find((each) => each.path === path);
  if (content) return whole(content.text);
  const own = replacements.filter((each) => each.path === path);
  if (own.length === 0) return { ...view, outdatedBy: call.handle };
  return own.reduce((edited, replacement) => withReplacement(edited, replacement, call.handle), view);
}

function whole(text: string): FileView {
  return {
    passages: [{ lines: text.replace(/\n$/, "").split("\n"), first: 1 }],
    isWhole: true,
    outdatedBy: undefined,
  };
}

function withRead(view: FileView, path: string, call: ToolCall): FileView {
  const read = passagesIn(call, path);
  if (wholeText(call, path) && read.length === 1)
    return { passages: read, isWhole: true, outdatedBy: undefined };
  return read.reduce((before, passage): FileView => {
    // After a change that we could not follow, the old numbers are no guide.
    const older = before.outdatedBy === undefined ? before.passages : before.passages.map(unnumbered);
    const { passages, differs } = merge(older, passage);
    const isAllNew = passages.length === 1 && passages[0]!.lines.length === passage.lines.length;
    const outdatedBy = isAllNew ? undefined : (before.outdatedBy ?? (differs ? call.handle : undefined));
    return { passages, isWhole: before.isWhole && !differs && passages.length === 1, outdatedBy };
  }, view);
}

function withReplacement(view: FileView, replacement: Replacement, handle: number): FileView {
  const before = replacement.before.replaceAll("\r\n", "\n");
  const after = replacement.after.replaceAll("\r\n", "\n");
  if (before === "") return whole(after);
  const pieces = view.passages.map(({ lines }) => `${lines.join("\n")}\n`.split(before));
  const found = pieces.reduce((count, { length }) => count + length - 1, 0);
  if (found > 1 && !replacement.everywhere) return { ...view, outdatedBy: handle };
  const growth = after.split("\n").length - before.split("\n").length;
  if (found === 0) return withUnseenReplacement(view, before, after, growth, handle);

  const edited = view.passages[pieces.findIndex(({ length }) => length > 1)]!;
  const passages = view.passages.map((passage, at): Passage => {
    const lines =
      pieces[at]!.length > 1 ? pieces[at]!.join(after).replace(/\n$/, "").split("\n") : passage.lines;
    if (growth === 0 || view.isWhole || passage.first === undefined) return { lines, first: passage.first };
    // Where all is replaced, it may also be in lines that we do not have.
    if (replacement.everywhere || edited.first === undefined) return { lines, first: undefined };
    return { lines, first: passage.first + (passage.first > edited.first ? growth : 0) };
  });
  return { ...view, passages };
}

/** The edit was in lines that we do not have, or have only partly. Those that it may have reached go. */
function withUnseenReplacement(
  view: FileView,
  before: string,
  after: string,
  growth: number,
  handle: number,
): FileView {
  const replaced = before.split("\n").map((line) => line.trim());
  const telling = replaced.filter(isTelling);
  const isReached = (line: string): boolean => telling.some((text) => line.includes(text));
  const passages = view.passages.flatMap(({ lines, first }): Passage[] => {
    // The text is in none of our passages whole, so it can only reach over the end of one.
    const reach = Math.min(replaced.length, lines.length);
    const start = lines.slice(0, reach).findLastIndex(isReached) + 1;
    const cut = lines.slice(-reach).findIndex(isReached);
    const end = cut < 0 ? lines.length : lines.length - reach + cut;
    return start < end
      ? [
          {
            lines: lines.slice(start, end),
            first: growth === 0 && first !== undefined ? first + start : undefined,
          },
        ]
      : [];
  });
  // In a whole file, or amid a passage, it should have been found: the tool has matched it loosely.
  const isInside = (lines: readonly string[]): boolean =>
    telling.length > 0 && telling.every((text) => lines.some((line) => line.includes(text)));
  const isLoose = view.isWhole || telling.length === 0 || passages.some(({ lines }) => isInside(lines));
  const written = after.trim() === "" ? [] : [{ lines: after.split("\n"), first: undefined }];
  return {
    passages: [...passages, ...written],
    isWhole: false,
    outdatedBy: isLoose ? handle : view.outdatedBy,
  };
}

function unnumbered(passage: Passage): Passage {
  return passage.first === undefined ? passage : { ...passage, first: undefined };
}
