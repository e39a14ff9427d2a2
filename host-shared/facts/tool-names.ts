/** What OpenCode 1 and 2, pi, Claude Code and Codex call their tools and those tools' arguments. */
import type { Call } from "../../kernel/index.ts";

export type ToolRole = "read" | "shell" | "write" | "edit" | "search" | "fetch" | "recall" | "other";

const PATCH_TOOLS = ["apply_patch", "patch"];

/** One row for each tool, with all of its names. */
const TOOLS: readonly (readonly [ToolRole, ...names: string[]])[] = [
  ["read", "read", "Read", "view_image"],
  ["read", "attachment"],
  ["shell", "bash", "Bash", "shell", "exec_command", "shell_command", "powershell", "PowerShell"],
  ["write", "write", "Write", ...PATCH_TOOLS],
  // The later row gives a patch its role.
  ["edit", "edit", "Edit", "multiedit", "MultiEdit", "NotebookEdit", ...PATCH_TOOLS],
  ["search", "grep", "Grep"],
  ["search", "glob", "Glob", "find"],
  ["search", "list", "ls", "LS"],
  ["fetch", "webfetch", "WebFetch"],
  ["fetch", "websearch", "WebSearch", "web_search"],
  ["fetch", "codesearch"],
  ["recall", "recall"],
  ["other", "task", "Task", "subagent", "Agent", "spawn_agent", "wait_agent"],
  ["other", "todowrite", "TodoWrite", "update_plan"],
  ["other", "question", "AskUserQuestion", "request_user_input"],
  ["other", "skill", "Skill"],
  ["other", "plan_enter", "EnterPlanMode"],
  ["other", "plan_exit", "ExitPlanMode"],
];

const ARGUMENTS = {
  file: ["filePath", "path", "file_path", "notebook_path"],
  command: ["command", "cmd"],
  workdir: ["workdir"],
  content: ["content"],
  before: ["oldString", "old_string", "oldText"],
  after: ["newString", "new_string", "newText", "new_source"],
  everywhere: ["replaceAll", "replace_all"],
  edits: ["edits"],
  patch: ["patchText", "patch", "input"],
} as const;

export type ArgumentRole = keyof typeof ARGUMENTS;

export const EQUIVALENT_TOOLS: readonly (readonly string[])[] = TOOLS.map(([, ...names]) => names);

const ROLES = new Map(TOOLS.flatMap(([role, ...names]) => names.map((name) => [name, role])));

export function roleOf(tool: string): ToolRole {
  return ROLES.get(tool) ?? "other";
}

/** The name under which a call has this argument, if it has it. */
export function argumentName(input: Call["input"], role: ArgumentRole): string | undefined {
  return ARGUMENTS[role].find((name) => input[name] !== undefined && input[name] !== null);
}

export function argument(input: Call["input"], role: ArgumentRole): unknown {
  const name = argumentName(input, role);
  return name && input[name];
}
