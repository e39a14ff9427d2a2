/** Follows which files the agent is working on, and what it has had to fetch a second time. */
import type { HistoryStep, Snapshot, ToolCall, Utterance } from "../../kernel/strategy-api.ts";
import { memoize } from "./memoize.ts";
import { purposeOf } from "./repeats.ts";

export interface WorkingSet {
  /** Steps since the call was made or, if that is less, since a file that it shows was last named. */
  idleSteps(call: ToolCall): number;
  /** True when the agent has changed a file that the call shows. */
  isEdited(call: ToolCall): boolean;
  /** True when the agent has changed such a file, or tried to, since the user last spoke. */
  isBeingEdited(call: ToolCall): boolean;
  /** True for a call that brought back what pruning had removed. */
  isRefetch(call: ToolCall): boolean;
}

export function workingSetOf({ calls, messages }: Snapshot): WorkingSet {
  const lastNamed = new Map<string, number>();
  const edited = new Set<string>();
  const beingEdited = new Set<string>();
  const removed = new Set<string>();
  const isRemoved = (subject: string): boolean => removed.has(subject);
  const refetches = new Set<ToolCall>();
  for (const call of calls) {
    for (const path of call.facts.paths) lastNamed.set(path, call.age);
    for (const path of call.facts.changes) {
      if (!call.facts.failed) edited.add(path);
      if (call.userTurns === 0) beingEdited.add(path);
    }
    if (call.shown.state === "removed") for (const subject of subjectsOf(call)) removed.add(subject);
    else if (call.facts.kind === "recall" || (removed.size > 0 && subjectsOf(call).some(isRemoved)))
      refetches.add(call);
  }

  const prompt = messages.findLast(({ role }) => role === "user");
  const sinceNamed = (path: string): number => {
    const byAgent = lastNamed.get(path) ?? Infinity;
    return prompt && prompt.age < byAgent && isNamedIn(prompt, path) ? prompt.age : byAgent;
  };
  return {
    idleSteps: ({ age, facts }) => Math.min(age, ...facts.reads.map(({ path }) => sinceNamed(path))),
    isEdited: ({ facts }) => facts.reads.some(({ path }) => edited.has(path)),
    isBeingEdited: ({ facts }) => facts.reads.some(({ path }) => beingEdited.has(path)),
    isRefetch: (call) => refetches.has(call),
  };
}

/** A command is run again to see what has changed, which is no sign that its old output was missed. */
function subjectsOf(call: ToolCall): string[] {
  const { kind, reads } = call.facts;
  if (reads.length > 0) return reads.map(({ path }) => path);
  return kind === "command" ? [] : [purposeOf(call)];
}

/** A prompt can be a long paste, which is searched once for each file and not in every request. */
export function isNamedIn(prompt: Utterance | HistoryStep, path: string): boolean {
  return namesSought(prompt).getOrInsertComputed(path, () => {
    const name = path.slice(path.lastIndexOf("/") + 1);
    return ("texts" in prompt ? prompt.texts : [prompt.text]).some((text) => text.includes(name));
  });
}

const namesSought = memoize<Utterance | HistoryStep, Map<string, boolean>>(() => new Map());
