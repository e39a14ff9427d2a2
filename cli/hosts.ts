/** Which host a command means, and where that one keeps our config. */
import { existsSync } from "node:fs";
import { openCodeConfig, type OpenCodeConfigRequest } from "../host-opencode/index.ts";
import { piConfig, standingTrust } from "../host-pi/index.ts";
import type { ConfigSourceOptions } from "../kernel/index.ts";
import { HOST_NAMES, type HostId, type HostOptions } from "./host-option.ts";

export function chooseHost({ host, opencode }: HostOptions): HostId {
  return host ?? (opencode ? undefined : hostsInUse()[0]) ?? "opencode";
}

/** A host makes its config folder when it first runs. */
export function hostsInUse(): HostId[] {
  return (Object.keys(HOST_NAMES) as HostId[]).filter((host) => {
    const [own] = configIn(host, { directory: "." }).folders();
    return existsSync(own!.path);
  });
}

export function configIn(
  host: HostId,
  request: Omit<OpenCodeConfigRequest, "line"> & Partial<Pick<OpenCodeConfigRequest, "line">>,
): ConfigSourceOptions {
  switch (host) {
    case "opencode":
      return openCodeConfig({ ...request, line: request.line ?? 2 });
    case "kilo":
      return openCodeConfig({ ...request, line: host });
    case "pi": {
      const trust = standingTrust(request.directory);
      return piConfig({
        ...request,
        trust: trust === "all" && request.projectStrategies === false ? "settings" : trust,
      });
    }
  }
}
