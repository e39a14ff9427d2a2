import type { Conversation } from "../conversation/conversation.ts";
import { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Attempt } from "../protection/protection.ts";
import type { Session } from "../sessions.ts";
import type { Settings } from "../settings.ts";
import type { Deadline } from "../support/deadline.ts";

/** Our system text and tool definitions. */
export interface OwnPrompt {
  readonly fingerprint: string;
  readonly tokens: number;
}

/** One request's or one command's exclusive access to a session, whose history is up to date. */
export interface Visit extends Session {
  readonly conversation: Conversation;
  readonly settings: Settings;
  readonly prompt: OwnPrompt;
  readonly deadline: Deadline;
  readonly now: number;
}

export function pendingEdits({ ledger, conversation }: Visit): PendingEdits {
  return new PendingEdits(ledger, !conversation.lacksRecall);
}

/** Why the call is protected from this attempt, if it is. */
export function protectionOf(
  { settings, ledger }: Visit,
  call: TrackedCall,
  attempt: Omit<Attempt, "isPinned">,
): string | undefined {
  return settings.protection(call, { ...attempt, isPinned: ledger.state.pins.has(ledger.handleOf(call)) });
}

/** Results that no assistant message follows and that were never sent. */
export function freshCalls({ history, ledger }: Visit): TrackedCall[] {
  const calls = history.messages.findLast(({ source }) => source.role === "assistant")?.calls ?? [];
  return calls.filter((call) => ledger.handleOf(call) > (ledger.state.request?.sentThrough ?? 0));
}

export function callWithHandle({ history, ledger }: Visit, handle: number): TrackedCall | undefined {
  const stored = ledger.state.callsByHandle.get(handle);
  return stored && history.call(stored.key);
}

export function isManual({ ledger, settings }: Visit): boolean {
  return ledger.state.manual ?? settings.config.manualMode.enabled;
}

export function runsStrategies(visit: Visit): boolean {
  return !isManual(visit) || visit.settings.config.manualMode.automaticStrategies;
}

/** True for a pruned call that has since been protected, by a pin or by the config. */
export function isComingBack(visit: Visit, call: TrackedCall): boolean {
  const changes = visit.ledger.editOf(call)?.changes ?? [];
  return changes.some(({ by }) => protectionOf(visit, call, { by, action: "stay" }));
}
