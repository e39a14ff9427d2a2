import { Option } from "commander";

/** By the command that starts each. */
export const HOST_NAMES = { opencode: "OpenCode", kilo: "Kilo", pi: "pi" } as const;
export type HostId = keyof typeof HOST_NAMES;

export interface HostOptions {
  readonly host?: HostId | undefined;
  /** The command that starts OpenCode, if the user has named one. */
  readonly opencode?: string | undefined;
}

export function hostOption(purpose: string): Option {
  return new Option("--host <name>", `${purpose}; by default the first that has a config folder`).choices(
    Object.keys(HOST_NAMES),
  );
}
