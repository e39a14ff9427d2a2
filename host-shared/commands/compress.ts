import type { Conversation } from "../../kernel/index.ts";

const REQUEST = "Free up context now.";

/** `tool` is the best one that is switched on. */
export function compressPrompt(tool: "extract" | "discard", focus: string): string {
  const task =
    tool === "extract"
      ? "Call extract on the tool results of finished work, with one note per id or range that keeps " +
        "every fact, path and decision that is still needed."
      : "Call discard on the tool results of finished work.";
  const rest = "Leave what you still work with. Then stop, and say in one line what went.";
  return [REQUEST, task, rest, ...(focus ? [`Focus: ${focus}`] : [])].join(" ");
}

/** True during the turn that `/dcp compress` began. */
export function isAskedToCompress({ messages }: Conversation): boolean {
  const prompt = messages.findLast(({ role }) => role === "user");
  return prompt?.texts.some((text) => text.startsWith(REQUEST)) ?? false;
}
