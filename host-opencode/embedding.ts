/** What `dcp-kernel/kernel` publishes: the part of the kernel that other agents may rely on. */
import * as kernel from "../kernel/index.ts";
import type { Conversation, KernelOptions, Outgoing } from "../kernel/index.ts";
import { openCodeConfig } from "./config-files.ts";

export type { KernelOptions };
export { BUILT_IN_STRATEGIES } from "../strategies/index.ts";

export class ConfigSource extends kernel.ConfigSource {
  /** Follows the `dcp.jsonc` files of `directory` and of the user, where OpenCode keeps them, with `file` on top. */
  constructor(options: { directory: string; env?: Record<string, string | undefined>; file?: string }) {
    super(openCodeConfig({ ...options, line: 2 }));
  }
}

/** Serves every session of one project folder. */
export interface Kernel extends Pick<kernel.Kernel, "project" | "forget" | "dispose"> {
  /** Decides how a request goes out, and records that it does. Never rejects. */
  prepare(conversation: Conversation): Promise<Outgoing>;
  readonly recall: Recall;
}

/** For the model's `recall` tool. */
export type Recall = Pick<kernel.Kernel["recall"], "read">;

/** Cheap: no file is read and no worker starts before the first request. */
export function createKernel(options: KernelOptions): Kernel {
  return kernel.createKernel(options);
}
