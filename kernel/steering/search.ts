/** Searches a whole session for `recall`: what is sent, pruned or folded, and what came before a compaction. */
import { splitCallKey } from "../conversation/tracked.ts";
import { wordsId, wordsOf } from "../ledger/archive.ts";
import type { Session } from "../session.ts";
import { count } from "../support/wording.ts";
import type { Found, SearchedText } from "../workers/protocol.ts";

/** The rows of the answer, newest first. The texts that memory has let go of are read in the worker. */
export async function searchSession(session: Session, pattern: string): Promise<string[]> {
  const { history, ledger, archive } = session;
  const texts: SearchedText[] = [];
  const callsOf = Map.groupBy(ledger.state.calls.values(), ({ key }) => splitCallKey(key).messageId);
  for (const id of ledger.state.compacted.keys()) {
    if (history.message(id)) continue;
    texts.push({ id: wordsId(id), key: wordsId(id) });
    for (const { handle, fingerprint } of callsOf.get(id) ?? [])
      texts.push({ id: `#${handle}`, key: fingerprint });
  }
  for (const { source, calls, isReleased } of history.messages) {
    const id = wordsId(source.id);
    if (source.texts.length > 0) texts.push(isReleased ? { id, key: id } : { id, call: wordsOf(source) });
    for (const {
      handle,
      fingerprint: key,
      source: { tool, input, result },
    } of calls) {
      texts.push(
        isReleased ? { id: `#${handle}`, key } : { id: `#${handle}`, call: { tool, input, result } },
      );
    }
  }
  const found = await session.scanner.searchSession({ texts, file: archive.originals.file, pattern });
  return found.toReversed().flatMap((each) => toRows(session, each));
}

function toRows({ history }: Session, { id, tool, subject, lines, more }: Found): string[] {
  const label = id.startsWith("#")
    ? (history.callWithHandle(Number(id.slice(1)))?.facts.label ?? `${tool} ${subject}`)
    : `${tool} message`;
  return [
    `${id} ${label}`.trimEnd(),
    ...lines.map((line) => `  | ${line}`),
    ...(more > 0 ? [`  ${count(more, "more line")}: recall this id with the pattern`] : []),
  ];
}
