/** Searches a whole session for `recall`: what is sent, pruned or folded, and what came before a compaction. */
import { splitCallKey } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { wordsId, wordsOf } from "../ledger/archive.ts";
import type { StoredCall } from "../ledger/ledger-state.ts";
import type { Session } from "../session.ts";
import { count, printable } from "../support/wording.ts";
import type { Found, SearchedText } from "../workers/protocol.ts";
import { changeSince } from "./outdated.ts";
import { moreMarker, NO_MATCH, type OutputCap } from "./pages.ts";

/** A search is a first look, so its pages are short. */
const PAGE: OutputCap = { lines: 60, bytes: 6000 };
const FOOTER_BYTES = 60;

/**
 * One page of the calls and messages that match, newest first. They are numbered from the oldest, so that
 * `lines` still means the same ones when the session has gone on. Throws in words for the model.
 */
export async function pageOfMatches(
  session: Session,
  found: readonly Found[],
  lines: string | undefined,
  cap: OutputCap,
): Promise<string> {
  if (found.length === 0) return NO_MATCH;
  const [, first = 1, last = found.length] = /^(\d+)\s*-\s*(\d+)?$/.exec(lines?.trim() || "1-") ?? [0, 0];
  const wanted = Number(first) > 0 ? found.slice(Number(first) - 1, Number(last)) : [];
  if (wanted.length === 0)
    throw new Error(`In a search, "lines" picks among the matches, here "1-${found.length}". Or give an id.`);

  const maxLines = Math.min(cap.lines, PAGE.lines) - 1;
  const maxBytes = Math.min(cap.bytes, PAGE.bytes) - FOOTER_BYTES;
  const fits = (rows: string[]): boolean =>
    rows.length <= maxLines && Buffer.byteLength(rows.join("\n")) <= maxBytes;
  const page: string[] = [];
  while (wanted.length > 0) {
    const rows = await rowsOf(session, wanted.at(-1)!);
    if (page.length > 0 && !fits([...page, ...rows])) break;
    while (rows.length > 1 && !fits(rows)) rows.pop();
    page.push(...rows);
    wanted.pop();
  }
  if (wanted.length > 0) page.push(moreMarker(`${first}-${Number(first) + wanted.length - 1}`));
  return page.join("\n");
}

/** Oldest first. Those that memory has let go of are given by key, and the worker reads them from disk. */
export function textsOf({ history, ledger, archive }: Session): SearchedText[] {
  const texts: SearchedText[] = [];
  const callsOf = Map.groupBy(ledger.state.calls.values(), ({ key }) => splitCallKey(key).messageId);
  const addStored = (id: string): void => {
    texts.push({ id: wordsId(id), key: wordsId(id) });
    for (const { handle, fingerprint } of callsOf.get(id) ?? []) texts.push({ id: handle, key: fingerprint });
  };
  const addFromMemory = ({ id, source, calls }: TrackedMessage): void => {
    if (source.texts.length > 0) texts.push({ id: wordsId(id), call: wordsOf(source) });
    for (const call of calls) {
      const { tool, input, result } = call.source;
      texts.push({ id: call.handle, call: { tool, input, result } });
    }
  };
  for (const id of archive.summarised()) addStored(id);
  for (const message of history.messages) {
    if (message.isReleased) addStored(message.id);
    else addFromMemory(message);
  }
  return texts;
}

async function rowsOf(session: Session, { id, tool, lines, more }: Found): Promise<string[]> {
  const stored = typeof id === "number" ? session.ledger.state.callsByHandle[id] : undefined;
  const heading = stored ? await headingOf(session, stored) : `${id} ${printable(tool)} message`;
  return [
    heading,
    ...lines.filter((line) => heading !== `#${id} ${tool} ${line}`).map((line) => `| ${line}`),
    ...(more > 0 ? [`${count(more, "more line")}: recall this id with the pattern`] : []),
  ];
}

async function headingOf(session: Session, stored: StoredCall): Promise<string> {
  const facts =
    session.history.call(stored.key)?.facts ??
    session.describe((await session.archive.originals.find(stored.fingerprint))!);
  const change = changeSince(session, facts, stored);
  return `#${stored.handle} ${facts.label}${facts.failed ? " (failed)" : ""}${change ? ` (${change})` : ""}`;
}
