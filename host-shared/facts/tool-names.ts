/** Names for one tool, across the two OpenCode lines and the models that they serve. */
export const EQUIVALENT_TOOLS: readonly (readonly string[])[] = [
  ["bash", "shell"],
  ["edit", "multiedit", "apply_patch", "patch"],
  ["write", "apply_patch", "patch"],
  ["task", "subagent"],
];

export type ToolRole = "read" | "shell" | "write" | "edit" | "search" | "fetch" | "recall" | "other";

const TOOLS_BY_ROLE: Readonly<Record<Exclude<ToolRole, "other">, readonly string[]>> = {
  read: ["read"],
  shell: ["bash", "shell"],
  write: ["write"],
  edit: ["edit", "multiedit", "apply_patch", "patch"],
  search: ["grep", "glob", "list"],
  fetch: ["webfetch", "websearch", "codesearch"],
  recall: ["recall"],
};

const ROLES = new Map(
  Object.entries(TOOLS_BY_ROLE).flatMap(([role, tools]) => tools.map((tool) => [tool, role as ToolRole])),
);

export function roleOf(tool: string): ToolRole {
  return ROLES.get(tool) ?? "other";
}
