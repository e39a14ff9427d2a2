import type { ConfigSource } from "./config/config-source.ts";
import type { Host } from "./host.ts";

export interface KernelOptions {
  readonly host: Host;
  /** The project folder. Relative file patterns start here. */
  readonly directory: string;
  readonly config: ConfigSource;
  /** Module URLs of the strategies that need no discovery. */
  readonly strategies: readonly string[];
  /** Holds ledgers, statistics and the log. Default: `dcp-kernel` in the XDG data directory. */
  readonly dataDirectory?: string | undefined;
  /** The system text and tool definitions that the host adds for us. They count against the savings. */
  readonly prompt?: string | undefined;
  /** The time in epoch milliseconds. A replay passes the recording's. */
  readonly now?: (() => number) | undefined;
}
