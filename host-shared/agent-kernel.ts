import { createKernel, type Host, type Kernel, type KernelOptions, type Services } from "../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../strategies/index.ts";
import { describe } from "./facts/describe.ts";
import { EQUIVALENT_TOOLS } from "./facts/tool-names.ts";

/** A kernel that knows the tools of coding agents and has the built-in strategies. */
export function createAgentKernel(
  options: Omit<KernelOptions, "host" | "strategies">,
  host: Partial<Host> = {},
  services: Partial<Services> = {},
): Kernel {
  return createKernel(
    {
      ...options,
      strategies: BUILT_IN_STRATEGIES,
      host: {
        describe: (call) => describe(call, options.directory),
        equivalentTools: EQUIVALENT_TOOLS,
        ...host,
      },
    },
    services,
  );
}
