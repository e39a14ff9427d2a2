/** A file's old lines must not pass for its current ones. */
import { statSync } from "node:fs";
import { splitCallKey } from "../conversation/tracked-call.ts";
import type { StoredCall } from "../ledger/ledger-state.ts";
import type { Session } from "../session.ts";
import type { Facts } from "../strategy-api.ts";

/** Says what has changed a file since the call showed or wrote it, if anything has. */
export function changeSince(
  { history, ledger, archive }: Session,
  { kind, reads, changes, failed }: Facts,
  { key, handle }: StoredCall,
): string | undefined {
  const isWritten = !failed && (kind === "write" || kind === "edit");
  const paths = [...reads.map(({ path }) => path), ...(isWritten ? changes : [])];
  if (paths.length === 0) return undefined;
  const { compacted, compactedChanges, callsByHandle } = ledger.state;
  const wasNotUndone = (change: number): boolean =>
    archive.summarised().has(splitCallKey(callsByHandle[change]?.key ?? "").messageId);
  const inHistory = history.messages
    .toReversed()
    .values()
    .map((message) => message.lastChangeTo(paths));
  const change =
    inHistory.find(Boolean)?.handle ??
    Math.max(...paths.flatMap((path) => compactedChanges.get(path) ?? []).filter(wasNotUndone));
  if (change > handle) return `#${change} has changed the file since`;

  const { messageId } = splitCallKey(key);
  const message = history.message(messageId);
  const seenAt = message
    ? history.messages[message.index + 1]?.source.time
    : compacted.get(messageId)?.endedAt;
  const isNewer = (path: string): boolean => modifiedAt(path) > (seenAt ?? Infinity);
  return paths.some(isNewer) ? "the file has changed on disk since" : undefined;
}

/** 0 where we cannot tell, as for a file on another machine. */
function modifiedAt(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return 0;
  }
}
