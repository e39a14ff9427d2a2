/** The kernel's entry point for the other layers. `entries/kernel.js` publishes a part of it. */
export { ConfigSource, type ConfigSourceOptions, type LoadedConfig } from "./config/config-source.ts";
export type { ConfigFolder } from "./config/layer.ts";
export type { Config } from "./config/schema.ts";
export { createKernel, type Services } from "./container.ts";
export type * from "./conversation/conversation.ts";
export type * from "./host.ts";
export type { Kernel, PreparedRequest } from "./kernel.ts";
export { defaultDataDirectory } from "./ledger/file-store.ts";
export { NO_STORE } from "./ledger/store.ts";
export { silentLog } from "./log.ts";
export { UNTOUCHED } from "./pipeline/write.ts";
export type { InstalledStrategy, StrategyList } from "./workers/loading/load-strategies.ts";
export { isStrategyName, NAME_RULE } from "./workers/loading/sections.ts";
export {
  addTotals,
  NO_TOTALS,
  overheadOf,
  type Account,
  type Bill,
  type Totals,
} from "./planning/accounts.ts";
export { cacheRulesFor, type CacheRules } from "./planning/cache-rules.ts";
export { inDollars } from "./planning/cache.ts";
export { LIMIT_NAMES } from "./planning/limits.ts";
export { inputOf } from "./planning/calibration.ts";
export {
  isCompactionDue,
  keptTailStart,
  SUMMARISED_RESULT_TOKENS,
  summariserBill,
  SUMMARY_TOKENS,
  usualCompactsAt,
  type SizedMessage,
} from "./planning/compaction.ts";
export type { ContextReport } from "./reports/context.ts";
export type { CacheReading, Gauge } from "./reports/gauge.ts";
export type { CallReport } from "./reports/call.ts";
export type { ListReport } from "./reports/list.ts";
export type { StatsReport, StatusReport } from "./reports/reports.ts";
export { parseHandles, type NamedResult, type Skip } from "./conversation/handles.ts";
export type { CopiedMarker } from "./steering/marker-guard.ts";
export type { Extraction, Origin, Receipt, SweepScope } from "./steering/orders.ts";
export type { OutputCap } from "./steering/pages.ts";
export type { Pinning, Unpinning } from "./steering/pins.ts";
export type * from "./strategy-api.ts";
export { within } from "./support/deadline.ts";
export { messageOf } from "./support/errors.ts";
export { isRecord, stringsIn } from "./support/objects.ts";
export { ATTACHMENT_TOKENS, BLOCK_TOKENS } from "./support/estimate.ts";
export { sum } from "./support/sum.ts";
export { count, dollars, excerpt, printable, tokenCount } from "./support/wording.ts";
