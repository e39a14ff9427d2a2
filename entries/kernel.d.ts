// The part of the kernel that other agents may rely on. An install from git has no compiled types, so it
// is declared here, and a test holds the kernel to it.
import type { Conversation, Outgoing } from "../kernel/conversation/conversation.js";
import type { Host } from "../kernel/host.js";

export type * from "../kernel/conversation/conversation.js";
export type * from "../kernel/host.js";
export type * from "../kernel/strategy-api.js";

/** The module URLs of the strategies that ship with dcp-kernel. */
export const BUILT_IN_STRATEGIES: readonly string[];

export class ConfigSource {
  private readonly state;
  /** Follows the `dcp.jsonc` files of `directory` and of the user, with `file` on top. */
  constructor(options: { directory: string; env?: Record<string, string | undefined>; file?: string });
  /** Holds these settings, which have the keys of `dcp.jsonc`, and reads no file. */
  static of(values: unknown): ConfigSource;
}

export interface KernelOptions {
  readonly host: Host;
  /** The project folder. Relative file patterns start here. */
  readonly directory: string;
  readonly config: ConfigSource;
  /** Module URLs of the strategies that need no discovery. */
  readonly strategies: readonly string[];
  /** Holds ledgers, statistics and the log. Default: `dcp-kernel` in the XDG data directory. */
  readonly dataDirectory?: string;
  /** The system text and tool definitions that the host adds for pruning. They count against the savings. */
  readonly prompt?: string;
  /** The time in epoch milliseconds. */
  readonly now?: () => number;
}

/** Cheap: no file is read and no worker starts before the first request. */
export function createKernel(options: KernelOptions): Kernel;

/** Serves every session of one project folder. */
export interface Kernel {
  /** Decides how a request goes out, and records that it does. Never rejects. */
  prepare(conversation: Conversation): Promise<Outgoing>;
  /** The decisions already made, for a request outside the chat, such as a compaction's. Never rejects. */
  project(conversation: Conversation): Promise<Outgoing>;
  readonly recall: {
    /** One page of a pruned result, for the model's `recall` tool. Rejects in words for the model. */
    read(
      sessionId: string,
      query: { readonly id: string; readonly lines?: string; readonly pattern?: string },
      cap: { readonly lines: number; readonly bytes: number },
    ): Promise<{ readonly text: string; readonly attachments: readonly string[] }>;
  };
  /** Deletes what is stored for a session. Never rejects. */
  forget(sessionId: string): Promise<void>;
  /** Writes what is unwritten, and ends the workers if no other kernel uses them. */
  dispose(): Promise<void>;
}
