import { inject } from "vitest";
import manifest from "../../../../package.json" with { type: "json" };
import type { HostOptions } from "../host/host.ts";

/** Makes npm, and the installers inside OpenCode, use the loopback registry. */
export const registryEnv = () => ({
  npm_config_registry: inject("registry"),
  npm_config_offline: "false",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
});

/** What `npm run compile && npm pack` makes of the working tree. */
export async function fetchTarball() {
  const response = await fetch(`${inject("registry")}/${manifest.name}/-/${manifest.version}.tgz`);
  if (!response.ok) throw new Error(await response.text());
  return new Uint8Array(await response.arrayBuffer());
}

/** Host options under which OpenCode installs the compiled package by its name, as users do. */
export async function installedByName(): Promise<HostOptions> {
  // Packing first keeps a compile error from passing as a plugin that silently did not load.
  await fetchTarball();
  return { plugin: manifest.name, env: registryEnv() };
}
