/** The plugin. OpenCode 1 calls `server` and OpenCode 2 calls `setup`; each loads only its own adapter. */
import type { Hooks, PluginInput } from "./v1/api.ts";
import type { Context } from "./v2/api.ts";

async function server(input: PluginInput, options?: unknown): Promise<Hooks> {
  const { createHooks } = await import("./v1/hooks.ts");
  return createHooks(input, options);
}

async function setup(context: Partial<Context>): Promise<(() => Promise<void>) | undefined> {
  // OpenCode 1 may call this as well, with a context that has no sessions.
  if (!context.session?.hook) return undefined;
  const { registerHooks } = await import("./v2/hooks.ts");
  return registerHooks(context as Context);
}

// Named, because tsc does not rewrite the extension of an import() inside a default export.
const plugin = { id: "dcp-kernel", server, setup };

export default plugin;
