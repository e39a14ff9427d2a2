import { manifest } from "../manifest.ts";
import { ok, warning, type Finding } from "./finding.ts";

/** An old Node is no failure: the plugin runs in OpenCode's own runtime. */
export function checkRuntime({ node, bun }: { readonly node: string; readonly bun?: string }): Finding {
  if (bun) return ok(`this command runs on Bun ${bun}`);
  const needed = Number(manifest.engines.node.slice(">=".length));
  const text = `this command runs on Node ${node}`;
  return parseInt(node) >= needed
    ? ok(text)
    : warning(`${text}, but needs ${needed} or later`, "Update Node, and install dcp-kernel again.");
}
