import type { Edit } from "../edits/edit.ts";
import { QUOTE } from "../edits/notes.ts";
import type { Session } from "../session.ts";
import type { Sessions } from "../sessions.ts";
import { RECALL_MARKER } from "./pages.ts";

const MARKER_START = "[dcp";
/** Fewer lines in a row may start as a digest's do by chance, as those of a union type. */
const QUOTED_RUN = 3;

/** A line of ours that the model is about to write into a file. `handle` is the result that shows it. */
export type CopiedMarker = { readonly line: string } & (
  | { readonly kind: "gap"; readonly handle: number }
  /** `label`: it stands for no text. `note`: it marks folded steps or a part of a digest. `quote`: a digest's line. */
  | { readonly kind: "label" | "note" | "quote" }
);

/** A model that takes a marker for file text would put it where the real text belongs. */
export class MarkerGuard {
  constructor(private readonly sessions: Sessions) {}

  /** `quoted` lines are in the file already. Nearly every edit is cleared without opening the session. */
  async findCopied(
    sessionId: string,
    { added, quoted }: { added: readonly string[]; quoted: readonly string[] },
  ): Promise<CopiedMarker | undefined> {
    const suspects = new Set(markerLines(added)).difference(new Set(markerLines(quoted)));
    const runs = new Set(quotedRuns(added)).difference(new Set(quotedRuns(quoted)));
    if (suspects.size + runs.size === 0) return undefined;
    return this.sessions.use(
      sessionId,
      (session) =>
        sentMarkers(session).find(({ line }) => suspects.has(line) && !isFileText(session, line)) ??
        copiedQuote(session, runs),
    );
  }
}

function markerLines(lines: readonly string[]): string[] {
  return lines.map((line) => line.trim()).filter((line) => line.startsWith(MARKER_START));
}

function quotedRuns(lines: readonly string[]): string[] {
  return lines.flatMap((first, at) => {
    const run = first.startsWith(QUOTE) ? lines.slice(at, at + QUOTED_RUN) : [];
    return run.length === QUOTED_RUN && run.every((line) => line.startsWith(QUOTE)) ? run.join("\n") : [];
  });
}

function noteLines({ ledger }: Session): string[] {
  return ledger.state.folds.flatMap(({ notes }) => notes.flatMap(([, text]) => text.split("\n")));
}

function copiedQuote(session: Session, runs: ReadonlySet<string>): CopiedMarker | undefined {
  const run = quotedRuns(noteLines(session)).find(
    (each) => runs.has(each) && !each.split("\n").every((line) => isFileText(session, line)),
  );
  return run === undefined ? undefined : { kind: "quote", line: run.slice(0, run.indexOf("\n")) };
}

function sentMarkers(session: Session): CopiedMarker[] {
  const { history, ledger } = session;
  const inEdits = [...ledger.state.calls.values()].flatMap(({ handle, edit }) =>
    (edit ? linesAddedBy(edit) : []).map((line): CopiedMarker =>
      edit?.changes.length ? { line, kind: "gap", handle } : { line, kind: "label" },
    ),
  );
  const inRecalls = history.callsInMemory
    .filter(({ facts }) => facts.kind === "recall")
    .flatMap((call) => markerLines(call.source.result.split("\n")))
    .filter((line) => line.startsWith(RECALL_MARKER));
  return [
    ...inEdits,
    ...inRecalls.map((line): CopiedMarker => ({ line, kind: "label" })),
    ...markerLines(noteLines(session)).map((line): CopiedMarker => ({ line, kind: "note" })),
  ];
}

function linesAddedBy({ changes, nudge = "", trailer }: Edit): string[] {
  const splices = changes.flatMap(({ kind, splices }) => (kind === "trim" ? [] : splices));
  return markerLines([...splices.flatMap(({ text = "" }) => text.split("\n")), nudge, trailer]);
}

/** A file may really hold such a line, and writing it back is then no mistake. */
function isFileText({ history }: Session, line: string): boolean {
  return history.callsInMemory.some(
    ({ facts, source }) => facts.reads.length > 0 && source.result.includes(line),
  );
}
