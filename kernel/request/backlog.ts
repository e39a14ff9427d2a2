/** The edits that a session's latest request left waiting. Tools and commands read them, and need no scan. */
import type { History } from "../conversation/history.ts";
import type { TrackedMessage } from "../conversation/tracked.ts";
import type { Settings } from "../settings.ts";
import type { Waiting } from "./candidates.ts";
import type { Visit } from "./visit.ts";

interface Backlog {
  readonly settings: Settings;
  readonly opening: TrackedMessage | undefined;
  readonly waiting: readonly Waiting[];
}

const backlogs = new WeakMap<History, Backlog>();

export function keepBacklog({ history, settings }: Visit, waiting: readonly Waiting[]): void {
  backlogs.set(history, { settings, opening: history.messages[0], waiting });
}

/** Gives nothing if there has been no scan since the session was opened or compacted, or the config changed. */
export function backlogOf({ history, settings }: Visit): readonly Waiting[] | undefined {
  const backlog = backlogs.get(history);
  return backlog?.settings === settings && backlog.opening === history.messages[0]
    ? backlog.waiting
    : undefined;
}
