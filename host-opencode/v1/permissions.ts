import picomatch from "picomatch";
import type { PermissionRule } from "./api.ts";

/** OpenCode hides a tool when the last rule that names it denies it outright. */
export function hidesTool(rules: readonly PermissionRule[], tool: string): boolean {
  const rule = rules.findLast(({ permission }) => namesTool(permission, tool));
  return rule?.action === "deny" && rule.pattern === "*";
}

function namesTool(permission: string, tool: string): boolean {
  if (permission === tool || permission === "*") return true;
  return /[*?]/.test(permission) && picomatch.isMatch(tool, permission);
}
