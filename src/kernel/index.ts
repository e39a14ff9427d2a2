/** The kernel's entry point, published as `dcp-kernel/kernel`. */
export { ConfigSource } from "./config/config-source.ts";
export type { LoadedConfig } from "./config/loaded-config.ts";
export type { Config } from "./config/schema.ts";
export { createKernel } from "./container.ts";
export type * from "./conversation.ts";
export type * from "./host.ts";
export type { KernelOptions } from "./kernel-options.ts";
export type { Kernel } from "./kernel.ts";
export { defaultDataDirectory } from "./ledger/data-directory.ts";
export type { InstalledStrategy, StrategyList } from "./loading/load-strategies.ts";
export { addTotals, NO_TOTALS, type Account, type Bill, type Totals } from "./planning/accounts.ts";
export type { PreparedRequest } from "./request/pruner.ts";
export type * from "./strategy-api.ts";
export { messageOf } from "./support/errors.ts";
