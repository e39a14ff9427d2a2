import type { Edit } from "../edits/edit.ts";
import type { Session } from "../session.ts";
import type { Sessions } from "../sessions.ts";
import { RECALL_MARKER } from "./pages.ts";

const MARKER_START = "[dcp";

/** A line of ours that the model is about to write into a file. */
export interface CopiedMarker {
  readonly line: string;
  /** The result that shows it. */
  readonly handle: number;
  /** False when the marker hides nothing, and so stands for no text. */
  readonly hidesText: boolean;
}

/** A model that takes a marker for file text would put it where the real text belongs. */
export class MarkerGuard {
  constructor(private readonly sessions: Sessions) {}

  /** `quoted` lines are in the file already. Nearly every edit is cleared without opening the session. */
  async findCopied(
    sessionId: string,
    { added, quoted }: { added: readonly string[]; quoted: readonly string[] },
  ): Promise<CopiedMarker | undefined> {
    const suspects = new Set(markerLines(added));
    for (const line of markerLines(quoted)) suspects.delete(line);
    if (suspects.size === 0) return undefined;
    return this.sessions.use(sessionId, (session) =>
      sentMarkers(session).find(({ line }) => suspects.has(line) && !isFileText(session, line)),
    );
  }
}

function markerLines(lines: readonly string[]): string[] {
  return lines.map((line) => line.trim()).filter((line) => line.startsWith(MARKER_START));
}

function sentMarkers({ history, ledger }: Session): CopiedMarker[] {
  const inEdits = [...ledger.state.calls.values()].flatMap(({ handle, edit }) =>
    edit ? linesAddedBy(edit).map((line) => ({ line, handle, hidesText: edit.changes.length > 0 })) : [],
  );
  const inRecalls = history.calls
    .filter(({ facts }) => facts.kind === "recall")
    .flatMap((call) =>
      markerLines(call.source.result.split("\n"))
        .filter((line) => line.startsWith(RECALL_MARKER))
        .map((line) => ({ line, handle: call.handle, hidesText: false })),
    );
  const inNotes = ledger.state.folds.flatMap(({ notes }) =>
    markerLines(notes.flatMap(([, text]) => text.split("\n"))).map((line) => ({
      line,
      handle: 0,
      hidesText: false,
    })),
  );
  return [...inEdits, ...inRecalls, ...inNotes];
}

function linesAddedBy({ changes, nudge = "", trailer }: Edit): string[] {
  const splices = changes.flatMap(({ kind, splices }) => (kind === "trim" ? [] : splices));
  return markerLines([...splices.flatMap(({ text = "" }) => text.split("\n")), nudge, trailer]);
}

/** A file may really hold such a line, and writing it back is then no mistake. */
function isFileText({ history }: Session, line: string): boolean {
  return history.calls.some(({ facts, source }) => facts.reads.length > 0 && source.result.includes(line));
}
